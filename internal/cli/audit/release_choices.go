package audit

import (
	"context"
	"os"
	"strings"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// idPrefix marks an argument as an id, whatever paths there are.
const idPrefix = "id:"

// sortChoices leaves paths as they are, since the release judges them itself and may allow a modified file.
func sortChoices(ctx context.Context, a *app.App, l *ledger.Ledger, args []string, options *ledger.ReleaseOptions) error {
	for _, arg := range args {
		if id, marked := strings.CutPrefix(app.Squeeze(arg), idPrefix); marked && looksLikeID(id) {
			options.IDs = append(options.IDs, id)
			continue
		}
		path, err := chosenPath(ctx, a, l, arg)
		if err != nil {
			return err
		}
		if path != "" {
			options.Paths = append(options.Paths, path)
			continue
		}
		id, err := a.Resolve(ctx, l, arg)
		if err != nil {
			return err
		}
		options.IDs = append(options.IDs, id)
	}
	return nil
}

// chosenPath returns the path that an argument stands for, or "" if it stands for something else.
func chosenPath(ctx context.Context, a *app.App, l *ledger.Ledger, arg string) (string, error) {
	survey, err := a.Survey(l)
	if err != nil {
		return "", err
	}
	path, inside := survey.Space.PathOf(arg)
	if !inside || arg == "" {
		return "", nil
	}
	info, _ := os.Stat(arg)
	likeID, letter := looksLikeID(arg), app.IDLetter(arg)
	dataset := (info == nil || !info.Mode().IsRegular()) && app.IsDataset(ctx, l, arg)
	if !likeID && !dataset {
		return path, nil
	}
	recorded, err := survey.Paths(ctx, path, false)
	switch {
	case err != nil:
		return "", err
	case len(recorded) == 0 && (dataset || info == nil || letter == 'a' || letter == 'n'):
		return "", nil
	case len(recorded) == 0 || !likeID:
		return path, nil
	}
	if taken, err := isID(ctx, l, app.Squeeze(arg)); err != nil || !taken {
		return path, err
	}
	return "", apierr.New(ledger.BadInput, "ambiguous", "%s is both an id and a recorded path; write ./%[1]s for the path, or %s%s for the id", arg, idPrefix, app.Squeeze(arg))
}

// looksLikeID is true of an id, and of what could start a digest.
func looksLikeID(arg string) bool {
	word := app.Squeeze(arg)
	return app.IDLetter(word) != 0 || word != "" && strings.Trim(word, "0123456789abcdef") == ""
}

// isID reports whether a need or an artifact has a word as its id, or as the start of its digest.
func isID(ctx context.Context, l *ledger.Ledger, word string) (found bool, err error) {
	if app.IDLetter(word) == 'n' {
		_, err = l.GetNeed(ctx, word)
		found = err == nil
	} else {
		var a ledger.Artifact
		a, err = l.GetArtifact(ctx, word)
		found = err == nil && (a.ID == word || strings.HasPrefix(a.Digest.String(), word))
	}
	if code := ledger.Code(err); code == "not-found" || code == "ambiguous" {
		return code == "ambiguous", nil
	}
	return found, err
}
