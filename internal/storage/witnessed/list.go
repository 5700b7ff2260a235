// Package witnessed keeps a user's witnesses for each ledger, and the checkpoints that they cosigned. The
// witnesses are not in the chain: whoever cuts that would otherwise be rid of them too.
package witnessed

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/userconfig"
	"github.com/record/record/internal/text/textfile"
)

const (
	entrySuffix = ".witness"
	largestFile = 1 << 20
)

// An Entry says where to ask a witness, and which key it answers with.
type Entry struct {
	URL string `json:"url"`
	Key string `json:"key"`
}

func ownDir(origin string) (string, error) {
	return userconfig.Path(filepath.Join("witnesses", fmt.Sprintf("%.32s", chain.Sum([]byte(origin)))))
}

func entryPath(origin, url string) (string, error) {
	dir, err := ownDir(origin)
	return filepath.Join(dir, fmt.Sprintf("%.16s%s", chain.Sum([]byte(url)), entrySuffix)), err
}

// Add stores a witness, in place of any with the same URL.
func Add(origin string, e Entry) error {
	path, err := entryPath(origin, e.URL)
	if err != nil {
		return fmt.Errorf("witnesses need a private folder (set RECORD_CONFIG): %w", err)
	}
	text, err := json.Marshal(e)
	if err != nil {
		return err
	}
	return write(path, append(text, '\n'))
}

// Remove forgets a witness. What it cosigned stays.
func Remove(origin string, e Entry) error {
	path, err := entryPath(origin, e.URL)
	if err != nil {
		return err
	}
	return os.Remove(path)
}

// List returns the witnesses of the ledger with an origin.
func List(origin string) (entries []Entry, err error) {
	dir, err := ownDir(origin)
	if err != nil {
		return nil, nil //nolint:nilerr // a user with no such folder has added none
	}
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if filepath.Ext(file.Name()) != entrySuffix {
			continue
		}
		path := filepath.Join(dir, file.Name())
		var e Entry
		text, err := textfile.Read(path, largestFile)
		if err == nil {
			err = json.Unmarshal(text, &e)
		}
		if err == nil {
			_, err = chain.ParseWitness(e.Key)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the witness in %s: %w; delete the file, and add the witness again", path, err)
		}
		entries = append(entries, e)
	}
	return entries, err
}

func write(path string, text []byte) error {
	if err := durable.Mkdir(filepath.Dir(path)); err != nil {
		return err
	}
	return durable.WriteFile(path, text, 0o666)
}
