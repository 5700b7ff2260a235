package worker

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/internal/text/portable"
	"github.com/record/record/ledger"
)

// An Input is an artifact whose bytes were laid out for a command.
type Input struct {
	ledger.Artifact
	Path   string   `json:"path"`
	Marked []string `json:"marks"`
}

// Fetch copies an artifact's bytes to dir/ID/NAME, and checks them against their digest.
func Fetch(ctx context.Context, l *ledger.Ledger, id, dir string) (Input, error) {
	a, content, err := l.OpenContent(ctx, id)
	if err != nil {
		return Input{}, err
	}
	defer content.Close()
	in := Input{Artifact: a, Marked: a.Marks(), Path: filepath.Join(dir, portable.Name(a.ID), portable.Name(cmp.Or(a.Name, a.ID)))}
	if err := os.MkdirAll(filepath.Dir(in.Path), 0o700); err != nil {
		return Input{}, err
	}
	file, err := os.Create(in.Path)
	if err != nil {
		return Input{}, err
	}
	_, err = io.Copy(file, content)
	return in, cmp.Or(err, file.Close())
}

// Unreadable reports whether an error of Fetch lies with the artifact, so that trying again is no use.
func Unreadable(err error) bool {
	code := ledger.Code(err)
	return code == "redacted" || code == "unstored" || code == "private" || code == "missing-object" || code == "bad-object"
}

// WriteJSON writes a file for a command to read.
func WriteJSON(path string, value any) error {
	encoded, err := apijson.Marshal(value, jsontext.AllowInvalidUTF8(true), jsontext.Multiline(true))
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(encoded, '\n'), 0o600)
}

// Environment returns this process's environment with variables set, given as names and values in
// turn. An empty value hides the one that would be inherited.
func Environment(pairs ...string) []string {
	env := os.Environ()
	for i := 0; i < len(pairs); i += 2 {
		env = append(env, pairs[i]+"="+strings.ReplaceAll(pairs[i+1], "\x00", ""))
	}
	return env
}
