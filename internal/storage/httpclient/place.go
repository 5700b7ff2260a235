package httpclient

import (
	"context"
	"io"
	"iter"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage"
)

// Traits implements [storage.Place].
func (c *Client) Traits() storage.Traits { return storage.Traits{Address: c.URL, Served: true} }

// Check implements [storage.Place]. What the ledger depends on is where the server runs.
func (c *Client) Check(context.Context, time.Duration) []storage.Check { return nil }

// Rewound implements [storage.Log].
func (c *Client) Rewound(context.Context) bool { return false }

func (c *Client) readOnly() error {
	return c.invalid("%s is a server, which takes only operations; do this where the server runs", c.URL)
}

// Begin implements [storage.Log], and refuses.
func (c *Client) Begin(context.Context) (storage.Turn, error) { return nil, c.readOnly() }

// Stage implements [storage.Store], and refuses.
func (c *Client) Stage(context.Context, io.Reader) (storage.Staged, error) { return nil, c.readOnly() }

// Keep implements [storage.Store], and refuses.
func (c *Client) Keep(context.Context, int, []storage.Staged) error { return c.readOnly() }

// Bucket implements [storage.Place]. The server hands out the objects, wherever it keeps them.
func (c *Client) Bucket(context.Context) (string, error) { return "", nil }

// SetBucket implements [storage.Place], and refuses.
func (c *Client) SetBucket(context.Context, string) error { return c.readOnly() }

// List implements [storage.Store], and refuses.
func (c *Client) List(context.Context) iter.Seq2[storage.Listed, error] {
	return func(yield func(storage.Listed, error) bool) { yield(storage.Listed{}, c.readOnly()) }
}

// Erase implements [storage.Store], and refuses.
func (c *Client) Erase(context.Context, ...artifact.Digest) error { return c.readOnly() }

// Restore implements [storage.Place], and refuses.
func (c *Client) Restore(context.Context, func(storage.Tip) iter.Seq2[[]byte, error]) ([]string, error) {
	return nil, c.readOnly()
}

// AcceptLoss implements [storage.Place]. What the server knows of a loss is given up where it runs.
func (c *Client) AcceptLoss(context.Context) (uint64, error) { return 0, nil }

// AddKey implements [storage.Place], and refuses.
func (c *Client) AddKey(context.Context, string, []byte) error { return c.readOnly() }

// RevokeKey implements [storage.Place], and refuses.
func (c *Client) RevokeKey(context.Context, string, []byte) error { return c.readOnly() }

// KeyIDs implements [storage.Place], and refuses.
func (c *Client) KeyIDs(context.Context) ([]string, error) { return nil, c.readOnly() }

// GetKey implements [storage.Place], and refuses.
func (c *Client) GetKey(context.Context, string) (entry, revocation []byte, err error) {
	return nil, nil, c.invalid("%s is a server, and only that server can check its keys", c.URL)
}

// Watch implements [storage.Place], and does nothing: the operations that wait run at the server.
func (c *Client) Watch(context.Context, func()) {}
