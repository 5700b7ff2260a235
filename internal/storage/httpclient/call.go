package httpclient

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/record/record/internal/storage/wire"
)

// A write that is on its way when its context ends gets this long to be answered, so that its
// outcome is known.
const writeGrace = 2 * time.Second

// A Call is one operation to run.
type Call struct {
	Operation string
	Actor     string
	RequestID string // set for a write
	Request   []byte
	Files     []Source

	Head     string            // the [wire.HeadHeader] to send, if any
	Answered func(head string) // is given that of a successful answer, if it is set
}

// Call returns the operation's reply. Beside an error that is nil, unless the ledger kept the work
// that it refused.
func (c *Client) Call(ctx context.Context, call Call) (reply []byte, err error) {
	sending := ctx
	if call.RequestID != "" && len(call.Files) == 0 {
		var stop func()
		sending, stop = outlive(ctx, writeGrace)
		defer stop()
	}
	form := newForm(call.Request, call.Files)
	defer form.close()
	err = c.persist(ctx, call.RequestID, func(server string) (err error) {
		if len(call.Files) == 0 {
			reply, err = c.post(sending, server, call, "application/json", bytes.NewReader(call.Request))
			return err
		}
		pass := form.start()
		reply, err = c.post(sending, server, call, pass.contentType, pass.body)
		if broke, interrupted := errors.AsType[interruption](err); interrupted {
			// Only one pass at a time may read the sources.
			if err := pass.wait(ctx); err != nil {
				return err
			}
			broke.progressed = pass.progressed
			return broke
		}
		if _, again := errors.AsType[throttled](err); again {
			return cmp.Or(pass.wait(ctx), err)
		}
		// After an early refusal the caller gets its readers back at rest, unless one is blocked.
		briefly, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = pass.wait(briefly)
		return err
	})
	return reply, err
}

func (c *Client) post(ctx context.Context, server string, call Call, contentType string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, server+wire.Operations+call.Operation, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	for name, value := range map[string]string{wire.ActorHeader: call.Actor, wire.RequestIDHeader: call.RequestID} {
		if value != "" {
			request.Header.Set(name, url.PathEscape(value))
		}
	}
	if call.Head != "" {
		request.Header.Set(wire.HeadHeader, call.Head)
	}
	answer, kept, err := c.send(request)
	if err != nil {
		return kept, err
	}
	defer answer.Body.Close()
	reply, err := io.ReadAll(watched{answer.Body})
	if err != nil {
		return nil, interruption{error: err}
	}
	if call.Answered != nil {
		call.Answered(answer.Header.Get(wire.HeadHeader))
	}
	return reply, nil
}

// watched ends a read from a server that has fallen silent.
type watched struct{ io.ReadCloser }

func (w watched) Read(p []byte) (int, error) {
	timer := time.AfterFunc(answerWait, func() { _ = w.Close() })
	defer timer.Stop()
	return w.ReadCloser.Read(p)
}
