package audit

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

func Lineage(a *app.App) *cobra.Command {
	var (
		req                                             ledger.LineageRequest
		output, format, engine, direction, to, collapse string
		opts                                            lineage.Options
	)
	command := &cobra.Command{
		Use:   "lineage [ID]",
		Short: "Draw the graph of files, steps and needs, or the part around one of them",
		Long: `Draw the graph of files, steps and needs. With a path, an id or a digest, draw its ancestors and
descendants. Whatever a selection leaves out is shown as a count.

A picture shows the current version of each file, and folds many files of one folder, or many steps
of one shape, into one box. --width fits it to a column or a page. The data formats keep every node.

The format comes from --format, or from the name given to -o. Pictures are .svg, .png, .pdf and
.html, and data is .dot, .mmd (Mermaid), .json or .prov.json (W3C PROV). With neither flag, a
terminal gets a list and a pipe gets SVG.`,
		Example: `  record lineage -o lineage.svg
  record lineage --width 180mm --plain -o figure.pdf
  record lineage report.pdf --up 3 -o report.html
  record lineage a4 --to a7 --format mermaid
  record lineage --collapse type --artifacts-only -o overview.png`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Node),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
			defer func() {
				err = TooLargeFor("give an id with --up or --down, or use --collapse type or actor", err)
			}()
			opts.Engine, opts.Direction = lineage.Engine(app.Squeeze(engine)), lineage.Direction(app.Squeeze(direction))
			if opts.Format, err = lineageFormat(a, output, format); err == nil {
				err = opts.Validate()
			}
			if err == nil && to != "" {
				req.To, err = a.DigestOrID(ctx, l, to)
			}
			if err != nil {
				return DrawingError(err)
			}
			req.Collapse = lineage.Collapse(collapse)
			picture := opts.Format != "" && opts.Format.IsPicture()
			if picture {
				req.MaxNodes = lineage.MaxPictureNodes
			}
			req.StepsOnly = opts.Format != lineage.JSON && opts.Format != lineage.PROV && !req.ArtifactsOnly || opts.Format == lineage.OpenLineage
			g, err := lineageOf(ctx, a, l, args, req)
			if err != nil {
				return err
			}
			if opts.Command = commandsIn(ctx, l); picture && req.AtSeq == 0 && req.AtTime.IsZero() {
				if opts.Current, err = currentVersions(ctx, a, l, g); err != nil {
					return err
				}
			}
			if picture && len(g.Focus) == 1 {
				if n := nodeByID(g, g.Focus[0]); n.Path != "" {
					g.Title = strings.Replace(g.Title, " "+n.ID, " "+n.Label, 1)
				}
			}
			if output == "" || output == "-" {
				return printGraph(ctx, a, g, opts)
			}
			if err := SaveGraph(ctx, a, g, output, opts); err != nil {
				return err
			}
			return a.Answer(savedGraph{output, opts.Format, len(g.Nodes), len(g.Edges), g.Cut}, func() { a.Printf("wrote %s: %s\n", output, g.Summary()) })
		}),
	}
	flags := command.Flags()
	param.OutputFlag(command, &output)
	flags.Var(param.Text(&format), "format", "the `format`: svg, png, pdf, html, dot, mermaid, json, prov or openlineage")
	flags.Var(stepsValue{&req.Up}, "up", "how far to follow ancestors: a number, or all")
	flags.Var(stepsValue{&req.Down}, "down", "how far to follow descendants: a number, or all; given alone, --up and --down each leave the other side out")
	flags.Var(param.Text(&to), "to", "only the paths between ID and this `id`, digest or file")
	flags.Var(atValue{&req}, "at", "the graph as it was after that event, or at that time")
	flags.StringSliceVar(&req.Status, "status", nil, "only nodes with this `status` or mark; several as in failed,tainted")
	flags.Var(param.Text(&collapse), "collapse", "fold nodes by a `field`: type, need, actor or path")
	flags.BoolVar(&req.ArtifactsOnly, "artifacts-only", false, "leave needs out")
	flags.BoolVar(&req.Attempts, "with-attempts", false, "add the other attempts at the selected needs")
	flags.BoolVar(&req.Commands, "with-commands", false, "keep the artifacts in which record run holds its command lines")
	flags.BoolVar(&opts.AllVersions, "all-versions", false, "draw the older versions of each file too")
	flags.Var(widthValue{&opts.Width}, "width", "fit the picture to this width with text of at least 7 pt, as in 180mm, 3.5in or 800px")
	flags.Var(param.Text(&opts.Title), "title", "the `text` of the caption")
	flags.BoolVar(&opts.Plain, "plain", false, "leave the caption, ids and makers out of the picture")
	flags.StringVar(&engine, "engine", "auto", "the `engine` that lays a picture out: auto, graphviz or layered")
	flags.Var(param.Text(&direction), "direction", "the `direction` of arrows: down or right (default: whichever suits a page)")
	complete.Suggest(command, "format", "svg", "png", "pdf", "html", "dot", "mermaid", "json", "prov", "openlineage")
	complete.Suggest(command, "status", "open", "claimed", "held", "parked", "pending", "fulfilled", "contested", "stopped", "accepted", "partial",
		"failed", "lease-lost", "rejected", "superseded", "vetoed", "tainted", "disputed", "pruned", "redacted")
	complete.Suggest(command, "collapse", "type", "need", "actor", "path")
	complete.Suggest(command, "engine", "auto", "graphviz", "layered")
	complete.Suggest(command, "direction", "down", "right")
	return command
}

// lineageOf reads the graph around each id, digest or file in args.
func lineageOf(ctx context.Context, a *app.App, l *ledger.Ledger, args []string, req ledger.LineageRequest) (*lineage.Graph, error) {
	for _, arg := range args {
		ref, err := a.DigestOrID(ctx, l, arg)
		if err != nil {
			return nil, err
		}
		req.Focus = append(req.Focus, ref)
	}
	g, err := l.Lineage(ctx, req)
	if len(args) == 1 {
		err = namingFile(ctx, l, args[0], req.Focus[0], err)
	}
	if err == nil && g.Cut.Derives > 0 {
		a.Advise("%d derives edges are left out; the reads and writes edges of their steps imply them", g.Cut.Derives)
	}
	return g, err
}

// TooLargeFor adds a command's own way on to the refusal of a graph that is too large.
func TooLargeFor(advice string, err error) error {
	if ledger.Code(err) != "too-large" {
		return err
	}
	return fmt.Errorf("%w; %s", err, advice)
}

// namingFile puts a file's name into the error that its digest was not found.
func namingFile(ctx context.Context, l *ledger.Ledger, arg, ref string, err error) error {
	if arg == ref || ledger.Code(err) != "not-found" {
		return err
	}
	if _, unknown := l.GetArtifact(ctx, ref); ledger.Code(unknown) != "not-found" {
		return err
	}
	return fmt.Errorf("the bytes of %s are not recorded, or it has changed since: %w", arg, err)
}
