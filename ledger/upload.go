package ledger

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"iter"
	"reflect"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
)

// Files of up to this size are stored several at a time, while the next ones arrive.
const bufferedUpload = 256 << 10

// filesIn returns a request's list of files, or nil if its type has none.
func filesIn(request any) *[]File {
	value := reflect.ValueOf(request).Elem()
	if value.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(value.Type()) {
		if field.Type == reflect.TypeFor[[]File]() && field.IsExported() {
			return value.FieldByIndex(field.Index).Addr().Interface().(*[]File)
		}
	}
	return nil
}

// receive stages a stream of files and puts them in the request. The caller discards what it returns.
func (op *operation[Request, Reply]) receive(ctx context.Context, l *Ledger, request *Request, uploads iter.Seq2[File, error]) ([]artifact.Staged, error) {
	files := filesIn(request)
	if files == nil || l.remote != nil {
		return nil, rules.Invalid("%s takes no stream of files", op.name)
	}
	listed := *files
	for _, f := range listed {
		if f.Text != "" {
			return nil, rules.Invalid("give files either as text in the request or after it, not both")
		}
	}
	intake := intake{ledger: l, beforeMuch: func() error {
		if len(listed) == 0 {
			*files = []File{{}}
		}
		return op.runPrecheck(ctx, l, *request)
	}}
	received, err := intake.run(ctx, uploads)
	if err == nil && len(listed) > 0 && len(listed) != len(received) {
		err = rules.Invalid("the request lists %d files, and %d came after it", len(listed), len(received))
	}
	var staged []artifact.Staged
	*files = nil
	for i, f := range received {
		if i < len(listed) {
			f.Name = cmp.Or(listed[i].Name, f.Name)
		}
		*files, staged = append(*files, *f), append(staged, f.staged)
	}
	return staged, err
}

// An intake stages files that can only be read one after another.
type intake struct {
	ledger     *Ledger
	beforeMuch func() error // may refuse the request before a large file, or many, are taken in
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
	r, err := upload.open()
	if err != nil {
		return err
	}
	defer r.Close()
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
		f.staged, err = in.ledger.store.Stage(ctx, io.MultiReader(bytes.NewReader(start), r))
		return err
	}
	in.group.Go(func() (err error) {
		f.staged, err = in.ledger.store.Stage(ctx, bytes.NewReader(start))
		return err
	})
	return nil
}
