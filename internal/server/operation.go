package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/textfile"
	"github.com/record/record/ledger"
)

// A request's JSON is held in memory. Only a few at a time may be large.
const (
	maxJSON     = 64 << 20
	largeJSON   = 256 << 10
	largeAtOnce = 4
)

// A call is one request for an operation.
type call struct {
	*server
	ctx   context.Context
	key   string // its id
	large bool
}

func (s *server) operation(op ledger.Operation) handler {
	methods := http.MethodPost
	if op.Access == ledger.ReadAccess {
		methods = "GET, POST"
	}
	return func(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
		if r.Method != http.MethodPost && (r.Method != http.MethodGet || op.Access != ledger.ReadAccess) {
			w.Header().Set("Allow", methods)
			return apierr.New(ledger.BadInput, "wrong-method", "%s takes %s, not %.20s", op.Name, methods, r.Method)
		}
		// A worker is told no event's hash and may test none, since that would confirm a guess at the event.
		key := handle(l).Key()
		notes := key.Role != ledger.WorkerAccess
		if notes {
			if err := handle(l).CheckNote(r.Context(), r.Header.Get(wire.HeadHeader)); err != nil {
				return err
			}
		}
		c := &call{server: s, ctx: r.Context(), key: key.ID}
		defer c.release()
		var items itemWriter
		if op.Lists() {
			c.ctx = items.to(c.ctx, w)
		}
		answer, err := c.run(w, r, l, op)
		switch {
		case items.started && err == nil:
			return items.finish(answer)
		case err == nil:
			if notes && op.Access != ledger.ReadAccess {
				w.Header().Set(wire.HeadHeader, handle(l).LastHead().Latest().String())
			}
			return reply(w, http.StatusOK, answer)
		case answer != nil:
			fail(w, err, answer)
			return nil
		}
		return err
	}
}

func (c *call) run(w http.ResponseWriter, r *http.Request, l *ledger.Ledger, op ledger.Operation) (any, error) {
	var request []byte
	var err error
	body := &pacedReader{ReadCloser: r.Body, control: http.NewResponseController(w), stall: c.Stall, atEnd: r.ContentLength == 0}
	// Any other type is read as JSON, since curl -d says that it sends a form.
	switch kind, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case r.Method == http.MethodGet:
		request, err = queryAsJSON(r.URL.RawQuery, op.Request)
	case r.URL.RawQuery != "":
		err = apierr.Invalid("a POST has its request in its body, and no parameters in its URL")
	case kind == "multipart/form-data" && r.ContentLength > c.MaxUpload:
		err = c.uploadTooLarge()
	case kind == "multipart/form-data":
		return c.runWithFiles(l, op, http.MaxBytesReader(w, body, c.MaxUpload), parameters["boundary"])
	case r.ContentLength > maxJSON:
		err = jsonTooLarge()
	default:
		request, err = c.readJSON(body)
	}
	if err != nil {
		return nil, err
	}
	if op.Blocks {
		return c.await(l, op, request)
	}
	ctx, cancel := context.WithTimeout(c.ctx, operationWait)
	defer cancel()
	answer, err := l.Call(ctx, op.Name, request)
	if errors.Is(err, context.DeadlineExceeded) {
		err = apierr.New(ledger.Failed, "timeout", "%s took more than the %s that this server allows; ask for less at a time", op.Name, operationWait)
	}
	return answer, err
}

// await runs a read that waits. A server that stops does not wait for it, and its client asks again.
func (c *call) await(l *ledger.Ledger, op ledger.Operation, request []byte) (any, error) {
	if err := c.takeStream(c.key); err != nil {
		return nil, err
	}
	defer c.streams.free(c.key)
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	go func() {
		select {
		case <-c.stopping:
			cancel()
		case <-ctx.Done():
		}
	}()
	answer, err := l.Call(ctx, op.Name, request)
	if err != nil && ctx.Err() != nil {
		err = apierr.New(ledger.Failed, "unreachable", "the server is stopping; ask again")
	}
	return answer, err
}

// readJSON takes a request as an editor or a shell may have saved it. None at all is {}.
func (c *call) readJSON(body io.Reader) ([]byte, error) {
	body = textfile.Decode(body)
	var request bytes.Buffer
	_, err := request.ReadFrom(io.LimitReader(body, largeJSON))
	if err == nil && request.Len() == largeJSON {
		if c.large = c.largeJSON.take(c.key); !c.large {
			return nil, apierr.New(ledger.Failed, "overloaded", "the server is busy with other large requests; try again")
		}
		_, err = request.ReadFrom(io.LimitReader(body, maxJSON-largeJSON+1))
	}
	switch {
	case err != nil:
		return nil, c.explainBody(err)
	case request.Len() > maxJSON:
		return nil, jsonTooLarge()
	case len(bytes.TrimSpace(request.Bytes())) == 0:
		return []byte("{}"), nil
	}
	return request.Bytes(), nil
}

func (c *call) release() {
	if c.large {
		c.largeJSON.free(c.key)
	}
}

// explainBody says why a request's body could not be read.
func (c *call) explainBody(err error) error {
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return c.uploadTooLarge()
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return apierr.New(ledger.Failed, "stalled", "nothing of the request came for %s; send it again", c.Stall)
	}
	return apierr.Invalid("the request is cut short or malformed, and nothing was recorded: %v", err)
}

func (c *call) uploadTooLarge() error {
	return apierr.New(ledger.BadInput, "too-large", "the upload is over this server's limit of %s; send less at a time, or raise its --max-upload", humanize.IBytes(uint64(c.MaxUpload)))
}

func jsonTooLarge() error {
	return apierr.New(ledger.BadInput, "too-large", "a request's JSON may have at most %s; send files as parts of a form", humanize.IBytes(maxJSON))
}
