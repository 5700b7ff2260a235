package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// idLetter returns the letter of an id such as n12, and 0 for anything else, such as v1.
func idLetter(text string) byte {
	text = squeeze(text)
	if len(text) < 2 || len(text) > 12 || shows[text[0]] == nil || strings.Trim(text[1:], "0123456789") != "" {
		return 0
	}
	return text[0]
}

// digestOrID turns the path of a file into the digest of its bytes, and leaves an id or a digest as
// it is. A file that is named like the id of an artifact, need or claim is written ./a14.
func digestOrID(arg string) (string, error) {
	info, err := os.Stat(arg)
	switch letter := idLetter(arg); {
	case letter != 0 && (err != nil || !info.Mode().IsRegular() || strings.IndexByte("anc", letter) >= 0):
		return arg, nil
	case err != nil && strings.Trim(squeeze(arg), "0123456789abcdef") == "" && arg != "":
		return arg, nil
	case err != nil:
		return "", apierr.New(ledger.BadInput, "not-found", "%q is no id, digest or file; an id is like n12 or a14", arg)
	case !info.Mode().IsRegular():
		return "", usagef("%s is not a plain file; name one file, or give its id or digest", arg)
	}
	f, err := os.Open(arg)
	if err != nil {
		return "", err
	}
	defer f.Close()
	content, err := artifact.Sum(f)
	return content.Digest.String(), err
}

// fileOrID adds a way on to the refusal of a word that was read as an id, and also names a file.
func fileOrID(err error, words []string) error {
	if refusal, ok := errors.AsType[*ledger.Error](err); !ok || refusal.Class != ledger.BadInput {
		return err
	}
	for _, word := range words {
		word = word[strings.LastIndex(word, "=")+1:]
		if idLetter(word) == 0 || !regexp.MustCompile(`(^|[ "])`+squeeze(word)+`([ ",;]|$)`).MatchString(err.Error()) {
			continue
		}
		if info, statErr := os.Stat(word); statErr == nil && info.Mode().IsRegular() {
			return fmt.Errorf("%w; %s was read as an id, so for the file write ./%[2]s", err, word)
		}
	}
	return err
}

// resolve turns an id, a digest or the path of a file whose bytes are recorded into an id.
func resolve(ctx context.Context, l *ledger.Ledger, arg string) (string, error) {
	// The start of a digest can look like an id, but for its length.
	if idLetter(arg) != 0 && len(squeeze(arg)) < 8 {
		return squeeze(arg), nil
	}
	ref, err := digestOrID(arg)
	if err != nil {
		return "", err
	}
	found, err := l.GetArtifact(ctx, ref)
	switch {
	case ledger.Code(err) == "not-found" && idLetter(arg) != 0:
		return squeeze(arg), nil
	case err != nil && ref != arg:
		return "", fmt.Errorf("%s: %w", arg, err)
	}
	return found.ID, err
}

func resolveAll(ctx context.Context, l *ledger.Ledger, args []string) ([]string, error) {
	ids := make([]string, len(args))
	for i, arg := range args {
		var err error
		if ids[i], err = resolve(ctx, l, arg); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// filesOf turns paths into files to record, with - for stdin. A name keeps the folders that lead
// down to it, and none that would tell where the working folder is.
func filesOf(paths []string) ([]ledger.File, error) {
	files := make([]ledger.File, len(paths))
	for i, path := range paths {
		switch {
		case path == "":
			return nil, usagef("a file's name is empty")
		case path == "-" && slices.Index(paths, "-") < i:
			return nil, usagef("stdin can be read only once")
		case path == "-":
			files[i] = ledger.File{Reader: stdinUntilSignal()}
		case filepath.IsLocal(path):
			files[i] = ledger.File{Name: filepath.ToSlash(filepath.Clean(path)), Path: path}
		default:
			files[i] = ledger.File{Name: filepath.Base(path), Path: path}
		}
	}
	return files, nil
}
