package gitattr

import (
	"context"
	"errors"
	"os"
	"slices"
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
	var suspects, guessedCRLF []string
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
		found, suspects = append(found, c), append(suspects, names[i])
		if p.guesses && e.crlf {
			guessedCRLF = append(guessedCRLF, names[i])
		}
	}
	exempt, err := w.exempt(ctx, suspects, guessedCRLF)
	var converted []Conversion
	for i, c := range found {
		if !exempt[suspects[i]] {
			converted = append(converted, c)
		}
	}
	return converted, err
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

// exempt finds the files that git ignores, and those of guessedCRLF that it has with CRLF already.
// When git guesses, it goes on storing such a file as it is.
func (w workTree) exempt(ctx context.Context, names, guessedCRLF []string) (map[string]bool, error) {
	if len(names) == 0 {
		return nil, nil
	}
	// The ./ keeps a leading colon from being read as pathspec magic.
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = "./" + name
	}
	ignored, err := w.git(ctx, paths, "check-ignore", "-z", "--stdin")
	if err != nil {
		return nil, err
	}
	exempt := map[string]bool{}
	for _, path := range ignored {
		exempt[strings.TrimPrefix(path, "./")] = true
	}
	const namesPerCommand = 100
	for some := range slices.Chunk(guessedCRLF, namesPerCommand) {
		stored, err := w.git(ctx, nil, append([]string{"--literal-pathspecs", "ls-files", "-z", "--eol", "--"}, some...)...)
		if err != nil {
			return nil, err
		}
		for _, line := range stored {
			if _, name, _ := strings.Cut(line, "\t"); strings.HasPrefix(line, "i/crlf") || strings.HasPrefix(line, "i/mixed") {
				exempt[name] = true
			}
		}
	}
	return exempt, nil
}
