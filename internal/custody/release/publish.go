package release

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/custody/provenance"
	"github.com/record/record/internal/custody/signing"
	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/releases"
	"github.com/record/record/internal/ops/upkeep"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace/recipe"
	"github.com/record/record/manifest"
)

// ReleaseOptions say what to publish, and which key signs it.
type ReleaseOptions struct {
	releases.ReleaseRequest
	signing.SignOptions
	provenance.Citation

	// Workspace is a folder in the workspace whose files say which versions are current, stale or modified.
	// With none, the newest version of each path is current.
	Workspace string
	// Paths are chosen beside IDs. They start from the workspace's top, and a folder stands for its current files.
	Paths []string

	// WithCommands adds each step's arguments, relative folder and redirections. WithEnv adds those and the
	// step's recorded variables. WithChain adds every event of the ledger.
	WithCommands, WithEnv, WithChain bool

	// DryRun only chooses and names the files. It writes nothing.
	DryRun bool
	// ShowText makes a dry run return all the text that would leave.
	ShowText bool
}

// A Release is a folder of published work. In a dry run it has no event and no key.
type Release struct {
	releases.ReleaseEvent
	Dir       string                  `json:"dir"`
	Files     []releases.ReleasedFile `json:"files"`
	Omitted   []releases.Omission     `json:"omitted"`
	Lacks     []releases.Omission     `json:"lacks"`    // sources and commands that were asked for, and cannot be given
	Objects   int                     `json:"objects"`  // the distinct contents of the files
	Events    uint64                  `json:"events"`   // those whose text leaves, beside the release's own
	Commands  int                     `json:"commands"` // the steps whose commands leave
	Text      []string                `json:"text,omitempty"`
	PublicKey string                  `json:"public_key,omitzero"`
	Witnesses []signing.Cosigning     `json:"witnesses,omitempty"`
}

// Publish is described at ledger.Ledger.Release.
func Publish(ctx context.Context, l *op.Handle, dir string, options ReleaseOptions) (Release, error) {
	r := releasing{Handle: l, options: options, taken: map[artifact.Digest]bool{}}
	if err := r.run(ctx, dir); err != nil {
		return Release{}, op.AsError(err)
	}
	events := uint64(len(r.plan.Events))
	if options.WithChain {
		events = r.plan.At
	}
	return Release{
		ReleaseEvent: r.event, Dir: dir, Files: r.plan.Files, Omitted: r.plan.Omitted, Lacks: r.plan.Lacks,
		Objects: len(r.objects()), Events: events, Commands: len(r.commands), Text: r.text, PublicKey: r.key.Public, Witnesses: r.witnesses,
	}, nil
}

type releasing struct {
	*op.Handle
	options ReleaseOptions
	plan    releases.Planned
	excerpt excerpt.Release // as it is before the release's own events

	steps        map[string]*recipe.Recipe // by the command's artifact; nil if it stays private
	commands     map[string][]byte
	commandLines []byte
	taken        map[artifact.Digest]bool // the objects that the release has something of

	key       signing.Key
	witnesses []signing.Cosigning
	pages     map[string][]byte
	text      []string
	event     releases.ReleaseEvent
}

// run leaves to after the event only what needs the event, since the event cannot be taken back.
func (r *releasing) run(ctx context.Context, dir string) (err error) {
	if err := r.options.check(); err != nil {
		return err
	}
	if err := r.Traits().ReadOnly; err != nil {
		return err
	}
	place, taken := CheckPlace(dir)
	if taken != nil && !r.wrote(ctx, dir) {
		return taken
	}
	if folder.Within(r.Location(), dir) {
		return rules.Invalid("%s is inside the ledger; name a folder elsewhere", dir)
	}
	if err := r.choose(ctx); err != nil {
		return err
	}
	if r.options.DryRun {
		r.event.Manifest = sha256.Sum256(r.manifest())
		return r.gatherText(ctx)
	}
	if err := r.preparePages(ctx, place); err != nil {
		return err
	}
	if taken != nil {
		return r.record(ctx)
	}
	// Making the key may have put it there.
	if _, err := CheckPlace(dir); err != nil {
		return err
	}
	draft, err := Start(place)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err = r.copyFiles(ctx, draft); err == nil {
		err = r.record(ctx)
	}
	if err != nil {
		return err
	}
	if err := r.finish(ctx, draft); err != nil {
		failure, _ := errors.AsType[*apierr.Error](op.AsError(err))
		failure.Message = fmt.Sprintf("the release is on the record as event %d, but %s was not written: %s", r.event.Seq, dir, failure.Message)
		return failure
	}
	return nil
}

func (o ReleaseOptions) check() error {
	if o.ShowText && !o.DryRun {
		return rules.Invalid("the text that would leave is shown only in a dry run; add --dry-run")
	}
	if slices.ContainsFunc(o.Authors, rules.Blank) {
		return rules.Invalid("an author's name is empty")
	}
	return nil
}

// choose gathers all that the release takes from the ledger, but for the files' bytes.
func (r *releasing) choose(ctx context.Context) (err error) {
	req, err := r.survey(ctx)
	if err != nil {
		return err
	}
	if r.plan, err = releases.Plan.Call(ctx, r.Handle, req); err != nil {
		return err
	}
	// The release's event would upgrade the ledger, and that can change the marks that the event must state.
	if r.plan.Format < rules.Format && !r.options.DryRun && r.Traits().UpgradesOnWrite {
		if _, err := upkeep.Upgrade.Call(ctx, r.Once(""), struct{}{}); err != nil {
			return err
		}
		r.Options().Notify(engine.UpgradeNotice())
		if r.plan, err = releases.Plan.Call(ctx, r.Handle, req); err != nil {
			return err
		}
	}
	if r.excerpt.Lines, err = excerpt.Fetch(ctx, r.Place(), r.plan.Events); err != nil {
		return err
	}
	if r.excerpt.Events, err = excerpt.Decode(r.excerpt.Lines); err != nil {
		return err
	}
	published := &r.excerpt.Published
	for _, f := range r.plan.Files {
		published.Files, r.taken[f.Digest] = append(published.Files, f.Stated()), true
	}
	published.Summary = r.plan.Summary
	return r.gatherCommands(ctx)
}

// gatherText lists the text that leaves. The release's event, pages and picture say nothing more, but for
// the names of the files and who made the release.
func (r *releasing) gatherText(ctx context.Context) error {
	if !r.options.ShowText {
		return nil
	}
	add := func(text []byte) {
		for line := range bytes.Lines(text) {
			r.text = append(r.text, string(bytes.TrimSuffix(line, []byte("\n"))))
		}
	}
	if r.options.WithChain {
		for block, err := range r.Place().Read(ctx, 1, r.plan.At) {
			if err != nil {
				return err
			}
			add(block.Data)
		}
	} else {
		add(bytes.Join(r.excerpt.Lines, nil))
	}
	add(r.commandLines)
	for _, text := range append([]string{r.options.Title, r.options.License}, r.options.Authors...) {
		add([]byte(text))
	}
	return nil
}

// wrote reports whether dir is what an earlier try of this request wrote.
func (r *releasing) wrote(ctx context.Context, dir string) bool {
	if r.RequestID() == "" || !folder.HasExcerpt(dir) {
		return false
	}
	earlier, err := excerpt.ReadFolder(dir)
	if err != nil || earlier.Opening.Actor != r.Actor() || earlier.Opening.Request.ID != r.RequestID() {
		return false
	}
	head, _ := audit.HeadAt(ctx, r.Place(), earlier.Opening.Seq)
	return head == earlier.Opening.Head
}

func (r *releasing) manifest() []byte {
	var sums manifest.Manifest
	for _, f := range r.plan.Files {
		sums.Entries = append(sums.Entries, manifest.Entry{Name: f.Name, Digest: manifest.Digest(f.SHA256)})
	}
	return sums.Format()
}

func (r *releasing) objects() (objects []Object) {
	at := map[artifact.Digest]int{}
	for _, f := range r.plan.Files {
		if _, seen := at[f.Digest]; !seen {
			at[f.Digest], objects = len(objects), append(objects, Object{Content: f.Content})
		}
		o := &objects[at[f.Digest]]
		o.Files = append(o.Files, f)
	}
	return objects
}

func (r *releasing) copyFiles(ctx context.Context, draft *Draft) error {
	for name, text := range r.pages {
		if err := draft.Write(name, text); err != nil {
			return err
		}
	}
	return draft.CopyObjects(ctx, r.Place(), r.objects(), progressOf(r.Handle, "copying files"))
}

func (r *releasing) record(ctx context.Context) (err error) {
	body := r.excerpt.Published
	body.Chain, body.Companions = r.options.WithChain, map[string]artifact.Digest{}
	for name, text := range r.pages {
		if name == folder.ManifestFile {
			body.Manifest = sha256.Sum256(text)
		} else {
			body.Companions[name] = sha256.Sum256(text)
		}
	}
	r.event, err = releases.Record.Call(ctx, r.Handle, body)
	return err
}

func progressOf(l *op.Handle, task string) func(done, total int64) {
	return func(done, total int64) { l.Options().Progress(task, done, total) }
}
