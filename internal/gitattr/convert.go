package gitattr

import (
	"context"
	"errors"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A Conversion is a file whose bytes would not survive a commit and a checkout.
type Conversion struct {
	Path  string
	To    string // "LF" or "CRLF"
	Cause string // the attribute or setting
	// WindowsOnly is set where just a checkout with Windows's defaults differs.
	WindowsOnly bool
}

// Conversions returns the files that their repository's attributes or settings tell git to convert.
// Files that git ignores, files outside git and paths that are not regular files have none.
func Conversions(ctx context.Context, paths []string) ([]Conversion, error) {
	type files struct{ paths, names []string }
	var order []workTree
	trees := map[workTree]files{}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		tree, name, err := locate(path)
		if errors.Is(err, ErrNoRepository) {
			continue
		}
		if err != nil {
			return nil, err
		}
		known, seen := trees[tree]
		if !seen {
			order = append(order, tree)
		}
		trees[tree] = files{append(known.paths, path), append(known.names, name)}
	}
	var all []Conversion
	for _, tree := range order {
		found, err := tree.conversions(ctx, trees[tree].paths, trees[tree].names)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func (w workTree) conversions(ctx context.Context, paths, names []string) ([]Conversion, error) {
	var attrs []attributes
	var autoCRLF string
	var group errgroup.Group
	group.Go(func() (err error) { attrs, err = w.attributes(ctx, names); return err })
	group.Go(func() (err error) { autoCRLF, err = w.autoCRLF(ctx); return err })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var found []Conversion
	for i, path := range paths {
		p, converts := policyOf(attrs[i], autoCRLF)
		if !converts {
			continue
		}
		e, err := scan(path, p.guesses)
		if err != nil {
			return nil, err
		}
		c := Conversion{Path: path, Cause: p.cause}
		switch {
		case p.guesses && e.binary:
			continue
		case e.crlf && !p.alwaysCRLF:
			c.To = "LF"
		case e.lf && !p.neverCRLF:
			c.To, c.WindowsOnly = "CRLF", !p.alwaysCRLF && autoCRLF != "true"
		default:
			continue
		}
		exempt, err := w.exempts(ctx, names[i], p.guesses && e.crlf)
		if err != nil {
			return nil, err
		}
		if !exempt {
			found = append(found, c)
		}
	}
	return found, nil
}

// A policy is how git treats a file that it may convert. It stores such a file with LF.
type policy struct {
	guesses               bool // it leaves a file alone that looks binary
	alwaysCRLF, neverCRLF bool // what checkouts get; with neither, it depends on the system
	cause                 string
}

func policyOf(a attributes, autoCRLF string) (p policy, converts bool) {
	switch {
	case a.text == "unset":
		return p, false
	case a.eol == "lf" || a.eol == "crlf":
		return policy{a.text == "auto", a.eol == "crlf", a.eol == "lf", "the attribute eol=" + a.eol}, true
	case a.text == "input":
		return policy{neverCRLF: true, cause: "the attribute crlf=input"}, true
	case a.text == "set":
		return policy{cause: "the attribute text"}, true
	case a.text == "auto":
		return policy{guesses: true, cause: "the attribute text=auto"}, true
	}
	return policy{guesses: true, neverCRLF: autoCRLF == "input", cause: "core.autocrlf=" + autoCRLF}, autoCRLF != "false"
}

// exempts reports whether git ignores a file, or has it with CRLF already. When git guesses, it goes
// on storing such a file as it is.
func (w workTree) exempts(ctx context.Context, name string, guessesOnCRLF bool) (bool, error) {
	ignored, err := w.git(ctx, []string{"./" + name}, "check-ignore", "-z", "--stdin")
	if err != nil || len(ignored) > 0 || !guessesOnCRLF {
		return len(ignored) > 0, err
	}
	stored, err := w.git(ctx, nil, "--literal-pathspecs", "ls-files", "-z", "--eol", "--", name)
	return len(stored) > 0 && (strings.HasPrefix(stored[0], "i/crlf") || strings.HasPrefix(stored[0], "i/mixed")), err
}
