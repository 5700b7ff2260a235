package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/ledger"
)

var statusByClass = map[ledger.Class]int{
	ledger.BadInput: http.StatusBadRequest, ledger.Unavailable: http.StatusConflict,
	ledger.Refused: http.StatusUnprocessableEntity, ledger.Failed: http.StatusInternalServerError,
}

// A client may send the same request again after 408, 429 and 503.
var statusByCode = map[string]int{
	"unauthorized": http.StatusUnauthorized, "forbidden": http.StatusForbidden,
	"not-found": http.StatusNotFound, "missing-object": http.StatusNotFound, "wrong-method": http.StatusMethodNotAllowed,
	"stalled": http.StatusRequestTimeout, "too-large": http.StatusRequestEntityTooLarge,
	"private": http.StatusForbidden, "over-quota": http.StatusRequestEntityTooLarge, "rate-limited": http.StatusTooManyRequests,
	"unreachable": http.StatusServiceUnavailable, "outcome-unknown": http.StatusServiceUnavailable, "overloaded": http.StatusServiceUnavailable,
}

var anyText = jsontext.AllowInvalidUTF8(true)

func encode(value any) ([]byte, error) { return apijson.Marshal(value, anyText) }

func reply(w http.ResponseWriter, status int, value any) error {
	w.Header().Set("Content-Type", "application/json")
	// A spool can take back what it was given, so a large value need not be encoded whole.
	if spooled, ok := w.(*spool); ok {
		spooled.reset()
		w.WriteHeader(status)
		if err := apijson.MarshalWrite(w, value, anyText); err != nil {
			return err
		}
		_, err := io.WriteString(w, "\n")
		return err
	}
	encoded, err := encode(value)
	if err != nil {
		return err
	}
	w.WriteHeader(status)
	_, _ = w.Write(append(encoded, '\n'))
	return nil
}

// An itemWriter encodes the items of a list as the ledger reads them.
type itemWriter struct {
	spool   *spool
	started bool
	count   int
}

const listStart = `{"items":[`

// to returns the context under which an operation writes its items to w, which must be spooled.
func (iw *itemWriter) to(ctx context.Context, w http.ResponseWriter) context.Context {
	iw.spool = w.(*spool)
	return op.WithSink(ctx, iw)
}

// Start implements op.Sink.
func (iw *itemWriter) Start() {
	iw.started, iw.count = true, 0
	iw.spool.reset()
	_, _ = io.WriteString(iw.spool, listStart) // the first bytes always fit
}

// Add implements op.Sink.
func (iw *itemWriter) Add(item any) error {
	if iw.count++; iw.count > 1 {
		_, _ = iw.spool.Write([]byte{','}) // a failure lasts, so the item's write reports it
	}
	return apijson.MarshalWrite(iw.spool, item, anyText)
}

// finish takes the list without its items.
func (iw *itemWriter) finish(list any) error {
	encoded, err := encode(list)
	if err == nil {
		iw.spool.Header().Set("Content-Type", "application/json")
		_, err = iw.spool.Write(append(encoded[len(listStart):], '\n'))
	}
	return err
}

func toWire(err error) wire.Error {
	known, ok := errors.AsType[*ledger.Error](err)
	if !ok {
		known = &ledger.Error{Class: ledger.Failed, Code: "failed"}
	}
	return wire.Error{Class: string(known.Class), Code: known.Code, Message: err.Error()}
}

// fail answers with an error and any work that was kept, and returns the status.
func fail(w http.ResponseWriter, err error, kept any) int {
	failure := wire.Failure{Error: toWire(err)}
	if kept != nil {
		failure.Kept, _ = encode(kept)
	}
	status := cmp.Or(statusByCode[failure.Error.Code], statusByClass[ledger.Class(failure.Error.Class)])
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="record"`)
	case http.StatusServiceUnavailable, http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	}
	_ = reply(w, status, failure)
	return status
}

// A pacedWriter gives up on a client that takes nothing, however long the whole answer is.
type pacedWriter struct {
	http.ResponseWriter
	stall  time.Duration
	status int
}

const pacedChunk = 256 << 10

func (w *pacedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *pacedWriter) extend() {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(w.stall))
}

func (w *pacedWriter) WriteHeader(status int) {
	w.status = status
	w.extend()
	w.ResponseWriter.WriteHeader(status)
}

func (w *pacedWriter) Write(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var written int
		w.extend()
		written, err = w.ResponseWriter.Write(p[n:min(n+pacedChunk, len(p))])
		n += written
	}
	return n, err
}

// A pacedReader does the same for a request's body.
type pacedReader struct {
	io.ReadCloser
	control *http.ResponseController
	stall   time.Duration
	atEnd   bool
}

func (r *pacedReader) Read(p []byte) (int, error) {
	// Past the body's end net/http reads on by itself, and a deadline would cancel the request.
	if r.atEnd {
		return 0, io.EOF
	}
	_ = r.control.SetReadDeadline(time.Now().Add(r.stall))
	n, err := r.ReadCloser.Read(p)
	r.atEnd = err == io.EOF
	return n, err
}
