package server

import (
	"bufio"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"strings"

	"github.com/record/record/internal/ops"
	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// multipart reads 4 KiB at a time, and each read of the body moves its deadline.
const uploadBuffer = 64 << 10

// runWithFiles streams the parts of a form into the ledger. None is kept whole in memory.
func (c *call) runWithFiles(l *ledger.Ledger, op ledger.Operation, body io.Reader, boundary string) (any, error) {
	// multipart takes an end within a part's headers for the end of the form. So it never sees the
	// body's own end, and only the closing boundary, whose line may lack its CRLF, gives EOF.
	body = io.MultiReader(bufio.NewReaderSize(body, uploadBuffer), strings.NewReader("\r\n"), cutShort{})
	form := multipart.NewReader(body, boundary)
	first, err := form.NextRawPart()
	if err != nil {
		return nil, c.explainBody(err)
	}
	if first.FormName() != wire.RequestPart {
		return nil, apierr.Invalid("a form must start with the part %q, which holds the JSON, and not with %.40q", wire.RequestPart, first.FormName())
	}
	request, err := c.readJSON(first)
	if err != nil {
		return nil, err
	}
	part, err := form.NextRawPart()
	if errors.Is(err, io.EOF) {
		return l.Call(c.ctx, op.Name, request)
	}
	return ops.Call(c.ctx, handle(l), op.Name, request, func(yield func(ledger.File, error) bool) {
		for ; err == nil; part, err = form.NextRawPart() {
			if name := part.FormName(); name != "file" && name != "files" {
				yield(ledger.File{}, apierr.Invalid("the part %.40q is no file; name each file's part \"file\", and put all else in the part %q", name, wire.RequestPart))
				return
			}
			if !yield(ledger.File{Name: fileName(part), Reader: partReader{c, part}}, nil) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(ledger.File{}, c.explainBody(err))
		}
	})
}

type cutShort struct{}

func (cutShort) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

// fileName keeps the folders in a name, unlike Part.FileName. It is a label, and never a path here.
func fileName(part *multipart.Part) string {
	_, parameters, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
	return parameters["filename"]
}

type partReader struct {
	call *call
	part io.Reader
}

// Read fills p, so that the store is not written to in multipart's small pieces.
func (r partReader) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.part.Read(p[n:])
		n += more
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = r.call.explainBody(err)
	}
	return n, err
}
