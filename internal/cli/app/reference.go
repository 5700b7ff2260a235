package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// IDLetter returns the letter of an id such as n12, and 0 for anything else, such as v1.
func IDLetter(text string) byte {
	text = Squeeze(text)
	if len(text) < 2 || len(text) > 12 || strings.IndexByte("ncarmsgqti", text[0]) < 0 || strings.Trim(text[1:], "0123456789") != "" {
		return 0
	}
	return text[0]
}

// DigestOrID turns a path into the id of its current version, and any other file into the digest of its
// bytes. It leaves an id, a digest or the name of a dataset as it is. A file that is named like the id of an artifact, need or
// claim is written ./a14.
func (a *App) DigestOrID(ctx context.Context, l *ledger.Ledger, arg string) (string, error) {
	info, absent := os.Stat(arg)
	if letter := IDLetter(arg); letter != 0 && (absent != nil || !info.Mode().IsRegular() || strings.IndexByte("anc", letter) >= 0) {
		return a.readAsID(arg), nil //nolint:nilerr // it need not be a file
	}
	f, err := a.Version(ctx, l, arg)
	switch {
	case err != nil:
		return "", err
	// Outside a workspace, a file that is there stands for its own bytes.
	case f.State != "" && (f.Sight.Present || absent != nil):
		return currentID(arg, f)
	case f.Sight.Present:
		return f.Sight.Content.Digest.String(), nil
	case absent != nil && strings.Trim(Squeeze(arg), "0123456789abcdef") == "" && arg != "":
		return arg, nil
	case (absent != nil || !info.Mode().IsRegular()) && IsDataset(ctx, l, arg):
		return arg, nil
	case absent != nil:
		return "", apierr.New(ledger.BadInput, "not-found", "%q is no id, digest or file; an id is like n12 or a14", arg)
	case !info.Mode().IsRegular():
		return "", Usagef("%s is not a plain file; name one file, or give its id or digest", arg)
	}
	sight, err := a.survey.Space.Look(ctx, a.survey.Space.PlaceOf(arg))
	return sight.Content.Digest.String(), err
}

// IsDataset reports whether a word is the name of an imported dataset, or of several.
func IsDataset(ctx context.Context, l *ledger.Ledger, word string) bool {
	versions, err := l.History(ctx, ledger.HistoryRequest{Path: word, Limit: 1})
	return ledger.Code(err) == "ambiguous" || err == nil && len(versions.Items) > 0 && versions.Items[0].Path == ""
}

// readAsID notes an id that also names a file, in case it is refused.
func (a *App) readAsID(arg string) string {
	if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() {
		a.idOrFile = arg
	}
	return arg
}

// fileOrID adds a way on to bad input, if a word that was read as an id also names a file.
func (a *App) fileOrID(err error) error {
	if refusal, ok := errors.AsType[*ledger.Error](err); ok && refusal.Class == ledger.BadInput && a.idOrFile != "" {
		return fmt.Errorf("%w; %s was read as an id, so for the file write ./%[2]s", err, a.idOrFile)
	}
	return err
}

// Resolve turns an id, a digest, a path or a file whose bytes are recorded into an id.
func (a *App) Resolve(ctx context.Context, l *ledger.Ledger, arg string) (string, error) {
	// The start of a digest can look like an id, but for its length.
	if IDLetter(arg) != 0 && len(Squeeze(arg)) < 8 {
		return Squeeze(a.readAsID(arg)), nil
	}
	ref, err := a.DigestOrID(ctx, l, arg)
	if err != nil {
		return "", err
	}
	found, err := l.GetArtifact(ctx, ref)
	switch {
	case ledger.Code(err) == "not-found" && IDLetter(arg) != 0:
		return Squeeze(arg), nil
	case err != nil && ref != arg:
		return "", fmt.Errorf("%s: %w", arg, err)
	}
	return found.ID, err
}

func (a *App) ResolveAll(ctx context.Context, l *ledger.Ledger, args []string) ([]string, error) {
	ids := make([]string, len(args))
	for i, arg := range args {
		var err error
		if ids[i], err = a.Resolve(ctx, l, arg); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// FilesOf turns paths into files to record, with - for stdin. A name keeps the folders that lead
// down to it, and none that would tell where the working folder is.
func FilesOf(paths []string) ([]ledger.File, error) {
	files := make([]ledger.File, len(paths))
	for i, path := range paths {
		switch {
		case path == "":
			return nil, Usagef("a file's name is empty")
		case path == "-" && slices.Index(paths, "-") < i:
			return nil, Usagef("stdin can be read only once")
		case path == "-":
			files[i] = ledger.File{Reader: StdinUntilSignal()}
		case filepath.IsLocal(path):
			files[i] = ledger.File{Name: filepath.ToSlash(filepath.Clean(path)), Path: path}
		default:
			files[i] = ledger.File{Name: filepath.Base(path), Path: path}
		}
	}
	return files, nil
}

// Squeeze drops the spaces and capitals from a word that the user typed.
func Squeeze(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }
