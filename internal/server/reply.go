package server

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/ledger"
)

var statusByClass = map[ledger.Class]int{
	ledger.BadInput: http.StatusBadRequest, ledger.Unavailable: http.StatusConflict,
	ledger.Refused: http.StatusUnprocessableEntity, ledger.Failed: http.StatusInternalServerError,
}

// A client may send the same request again after 408 and 503.
var statusByCode = map[string]int{
	"unauthorized": http.StatusUnauthorized, "forbidden": http.StatusForbidden,
	"not-found": http.StatusNotFound, "missing-object": http.StatusNotFound, "wrong-method": http.StatusMethodNotAllowed,
	"stalled": http.StatusRequestTimeout, "too-large": http.StatusRequestEntityTooLarge,
	"unreachable": http.StatusServiceUnavailable, "outcome-unknown": http.StatusServiceUnavailable, "overloaded": http.StatusServiceUnavailable,
}

func encode(value any) ([]byte, error) {
	return apijson.Marshal(value, jsontext.AllowInvalidUTF8(true))
}

func reply(w http.ResponseWriter, status int, value any) error {
	encoded, err := encode(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(encoded, '\n'))
	return nil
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
	case http.StatusServiceUnavailable:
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
