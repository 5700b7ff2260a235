package httpclient

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/wire"
)

// largestBlock bounds what a server can make its auditor hold.
const largestBlock = 64 << 20

func (c *Client) get(ctx context.Context, url string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	answer, _, err := c.send(request) //nolint:bodyclose // the caller does
	if err != nil {
		return nil, err
	}
	return watched{answer.Body}, nil
}

// Pin implements [storage.Log].
func (c *Client) Pin(ctx context.Context) (storage.Tip, error) {
	var tip wire.Tip
	err := c.persist(ctx, "", func(server string) error {
		body, err := c.get(ctx, server+wire.ChainTip)
		if err != nil {
			return err
		}
		defer body.Close()
		if err := json.UnmarshalRead(io.LimitReader(body, chain.MaxLine), &tip); err != nil {
			return interruption{error: err}
		}
		return nil
	})
	pinned := storage.Tip{Head: tip.Head, Torn: tip.Torn, Now: tip.Now, Acknowledged: tip.Acknowledged, RolledBack: tip.RolledBack}
	if tip.Damage != "" {
		pinned.Damage = fmt.Errorf("%w%s", chain.ErrDamaged, strings.TrimPrefix(tip.Damage, chain.ErrDamaged.Error()))
	}
	return pinned, err
}

// Read implements [storage.Log]. After an interruption it goes on from the same byte.
func (c *Client) Read(ctx context.Context, from, through uint64) iter.Seq2[storage.Block, error] {
	return func(yield func(storage.Block, error) bool) {
		if from > through {
			return
		}
		offset := 0
		err := c.persist(ctx, "", func(server string) error {
			body, err := c.get(ctx, fmt.Sprintf("%s%s?from=%d&through=%d&offset=%d", server, wire.ChainLines, from, through, offset))
			if err != nil {
				return err
			}
			defer body.Close()
			for r, start := bufio.NewReader(body), offset; ; {
				frame, data, err := readFrame(r)
				switch {
				case err != nil:
					return interruption{err, offset > start}
				case frame.Error != nil:
					return c.Fail(*frame.Error, nil)
				case frame.End || !yield(storage.Block{Source: frame.Source, Line: frame.Line, Data: data}, nil):
					return nil
				}
				offset += len(data)
			}
		})
		if err != nil {
			yield(storage.Block{}, err)
		}
	}
}

func readFrame(r *bufio.Reader) (frame wire.Frame, data []byte, err error) {
	line, err := r.ReadSlice('\n')
	if err == nil {
		err = json.Unmarshal(line, &frame)
	}
	if err == nil && (frame.Size < 0 || frame.Size > largestBlock) {
		err = fmt.Errorf("the server announced a block of %d bytes", frame.Size)
	}
	if err != nil {
		return frame, nil, err
	}
	if frame.End {
		// Reading to the end frees the connection for the next request.
		_, _ = r.Peek(1)
	}
	data = make([]byte, frame.Size)
	_, err = io.ReadFull(r, data)
	return frame, data, err
}

// Open implements [storage.Store]. After an interruption its reader goes on from the same byte.
func (c *Client) Open(ctx context.Context, d artifact.Digest) (io.ReadCloser, error) {
	r := &download{client: c, ctx: ctx, digest: d}
	if err := c.persist(ctx, "", r.connect); err != nil {
		return nil, err
	}
	return r, nil
}

type download struct {
	client *Client
	ctx    context.Context
	digest artifact.Digest
	body   io.ReadCloser // nil after an interruption
	offset int64
}

func (r *download) connect(server string) (err error) {
	r.body, err = r.client.get(r.ctx, fmt.Sprintf("%s%s%s?offset=%d", server, wire.Objects, r.digest, r.offset))
	return err
}

func (r *download) Read(p []byte) (n int, err error) {
	atEnd := false
	err = r.client.persist(r.ctx, "", func(server string) (err error) {
		if r.body == nil {
			if err := r.connect(server); err != nil {
				return err
			}
		}
		n, err = r.body.Read(p)
		r.offset += int64(n)
		if atEnd = err == io.EOF; err == nil || atEnd {
			return nil
		}
		if _ = r.Close(); n > 0 {
			return nil
		}
		return interruption{error: err}
	})
	if atEnd {
		return n, io.EOF
	}
	return n, err
}

func (r *download) Close() error {
	if r.body == nil {
		return nil
	}
	body := r.body
	r.body = nil
	return body.Close()
}

// causeOf gives an error of the server's the cause that it had there, where an audit asks for it.
func causeOf(e wire.Error) error {
	if e.Code == wire.Unreadable {
		return &fs.PathError{Op: "open", Path: "the object", Err: errors.New(e.Message)}
	}
	return nil
}
