package op

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"iter"
	"reflect"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
)

// Files of up to this size are stored several at a time, while the next ones arrive.
const bufferedUpload = 256 << 10

// A fileField is the member of a request that holds its files: a []File or a *File.
type fileField struct {
	list *[]File
	one  **File
}

func fileFieldOf(request any) (fileField, bool) {
	if value := reflect.ValueOf(request).Elem(); value.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(value.Type()) {
			switch field.Type {
			case reflect.TypeFor[[]File]():
				return fileField{list: value.FieldByIndex(field.Index).Addr().Interface().(*[]File)}, true
			case reflect.TypeFor[*File]():
				return fileField{one: value.FieldByIndex(field.Index).Addr().Interface().(**File)}, true
			}
		}
	}
	return fileField{}, false
}

func (f fileField) get() []File {
	switch {
	case f.list != nil:
		return *f.list
	case *f.one != nil:
		return []File{**f.one}
	}
	return nil
}

func (f fileField) set(files []File) {
	if f.list != nil {
		*f.list = files
	} else if len(files) > 0 {
		*f.one = &files[0]
	}
}

// receive stages a stream of files and puts them in the request. The caller discards what it returns.
func (d *Def[Request, Reply]) receive(ctx context.Context, l *Handle, request *Request, uploads iter.Seq2[File, error]) ([]storage.Staged, error) {
	field, ok := fileFieldOf(request)
	if !ok {
		return nil, rules.Invalid("%s takes no stream of files", d.Name)
	}
	listed := field.get()
	if slices.ContainsFunc(listed, func(f File) bool { return f.Text != "" }) {
		return nil, rules.Invalid("give files either as text in the request or after it, not both")
	}
	intake := intake{ledger: l, listed: listed, meter: meter{ctx: ctx, ledger: l}, beforeMuch: func() error {
		if len(listed) == 0 {
			field.set([]File{{}})
		}
		return d.runPrecheck(ctx, l, *request)
	}}
	received, err := intake.run(ctx, uploads)
	var files []File
	var staged []storage.Staged
	for i, f := range received {
		if i < len(listed) {
			described := listed[i]
			described.Name, described.staged, described.blank = cmp.Or(described.Name, f.Name), f.staged, f.blank
			described.Path = f.Path
			*f = described
		}
		files, staged = append(files, *f), append(staged, f.staged)
	}
	field.set(files)
	switch {
	case err != nil:
	case len(listed) > 0 && len(listed) != len(files):
		err = rules.Invalid("the request lists %d files, and %d came after it", len(listed), len(files))
	case field.one != nil && len(files) > 1:
		err = rules.Invalid("%s takes one file, not %d", d.Name, len(files))
	}
	return staged, err
}

// An intake stages files that can only be read one after another.
type intake struct {
	ledger     *Handle
	beforeMuch func() error // may refuse the request before a large file, or many, are taken in
	listed     []File
	meter      meter
	files      []*File
	group      errgroup.Group
}

func (in *intake) run(ctx context.Context, uploads iter.Seq2[File, error]) ([]*File, error) {
	in.group.SetLimit(stagedAtOnce)
	var err error
	for upload, failure := range uploads {
		if err = failure; err == nil {
			err = in.take(ctx, upload)
		}
		if err != nil {
			break
		}
	}
	return in.files, cmp.Or(err, in.group.Wait())
}

func (in *intake) take(ctx context.Context, upload File) error {
	if len(in.files) == MaxFiles {
		return tooManyFiles(MaxFiles + 1)
	}
	if at := len(in.files); at < len(in.listed) && in.listed[at].Ref != nil {
		in.files = append(in.files, &File{})
		return nil
	}
	if in.ledger.traits.Served {
		if upload.Path == "" {
			return rules.Invalid("only files on disk can be passed on to a server")
		}
		in.files = append(in.files, &upload)
		return nil
	}
	opened, err := upload.open(ctx)
	if err != nil {
		return err
	}
	defer opened.Close()
	r := in.meter.of(opened)
	start, err := io.ReadAll(io.LimitReader(r, bufferedUpload))
	if err != nil {
		return err
	}
	large := len(start) == bufferedUpload
	if check := in.beforeMuch; check != nil && (large || len(in.files) == stagedAtOnce) {
		in.beforeMuch = nil
		if err := check(); err != nil {
			return err
		}
	}
	f := &File{Name: upload.Name}
	in.files = append(in.files, f)
	if large {
		f.staged, f.blank, err = in.ledger.stageOne(ctx, io.MultiReader(bytes.NewReader(start), r), artifact.Content{})
		return err
	}
	in.group.Go(func() (err error) {
		f.staged, f.blank, err = in.ledger.stageOne(ctx, bytes.NewReader(start), artifact.Content{})
		return err
	})
	return nil
}
