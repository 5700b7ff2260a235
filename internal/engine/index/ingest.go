package index

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/record/record/internal/rules/state"
)

const incomingDir = "incoming"

// ingest writes a step as sorted files, and has the store take them all or none. That costs half of what a batch does.
func ingest(db *pebble.DB, dir string, o *pebble.Options, s step) error {
	stamp, err := json.Marshal(s.to)
	if err != nil {
		return err
	}
	dir = filepath.Join(dir, incomingDir)
	if err := cmp.Or(o.FS.RemoveAll(dir), o.FS.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	defer o.FS.RemoveAll(dir) //nolint:errcheck // the next fold removes what is left

	parts := partsOf(s.rows, s.largeTable)
	files := make([][]string, len(parts))
	var writers errgroup.Group
	writers.SetLimit(runtime.GOMAXPROCS(0))
	for i, part := range parts {
		rows := func(yield func(key, value []byte) bool) {
			if i > 0 || yield([]byte(stampKey), stamp) {
				part.Rows(yield)
			}
		}
		writers.Go(func() (err error) {
			files[i], err = writeSorted(o.FS, filepath.Join(dir, fmt.Sprint(i)), o.MakeWriterOptions(0, db.TableFormat()), rows)
			return err
		})
	}
	if err := writers.Wait(); err != nil {
		return err
	}
	return db.Ingest(context.Background(), slices.Concat(files...))
}

// partsOf cuts rows into ranges of keys. The first has no large table, and may be empty.
func partsOf(rows state.Journal, largeTable int) []state.Journal {
	parts := []state.Journal{nil}
	for _, table := range rows.ByTable() {
		if last := &parts[len(parts)-1]; table.Size() < largeTable {
			*last = append(*last, table...)
		} else {
			parts = append(parts, table, nil)
		}
	}
	return parts
}

func writeSorted(fs vfs.FS, name string, o sstable.WriterOptions, rows iter.Seq2[[]byte, []byte]) (files []string, err error) {
	defer catch(&err)
	var w *sstable.Writer
	finish := func() {
		if w != nil {
			err, w = cmp.Or(err, w.Close()), nil
		}
	}
	defer finish()
	for key, value := range rows {
		if w == nil {
			files = append(files, fmt.Sprint(name, "-", len(files)))
			f, err := fs.Create(files[len(files)-1], vfs.WriteCategoryUnspecified)
			if err != nil {
				return nil, err
			}
			w = sstable.NewWriter(objstorageprovider.NewFileWritable(f), o)
		}
		if value == nil {
			err = w.Delete(key)
		} else {
			err = w.Set(key, value)
		}
		if w.Raw().EstimatedSize() >= fileSize {
			finish()
		}
		if err != nil {
			break
		}
	}
	return files, err
}
