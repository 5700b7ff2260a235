package s3

import (
	"context"
	"io"
	"iter"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage"
)

// Behind returns a place that has the events of another, and its objects in a store.
func Behind(events storage.Place, objects *Store) storage.Place {
	return &place{Place: events, store: objects}
}

type place struct {
	storage.Place
	store *Store
}

func (p *place) Stage(ctx context.Context, r io.Reader) (storage.Staged, error) {
	return p.store.Stage(ctx, r)
}

func (p *place) Keep(ctx context.Context, format int, objects []storage.Staged) error {
	return p.store.Keep(ctx, format, objects)
}

func (p *place) Open(ctx context.Context, d artifact.Digest) (io.ReadCloser, error) {
	return p.store.Open(ctx, d)
}

func (p *place) Erase(ctx context.Context, digests ...artifact.Digest) error {
	return p.store.Erase(ctx, digests...)
}

func (p *place) List(ctx context.Context) iter.Seq2[storage.Listed, error] { return p.store.List(ctx) }

func (p *place) Check(ctx context.Context, wait time.Duration) []storage.Check {
	check := storage.Healthy.Says("bucket", p.store.String()+" answers, and is this ledger's", "")
	if err := p.store.ready(ctx); err != nil {
		check = storage.Faulty.Says("bucket", err.Error(), "set the AWS variables for the store that has the ledger's objects")
	}
	return append(p.Place.Check(ctx, wait), check)
}

func (p *place) Close() error {
	p.store.Close()
	return p.Place.Close()
}

func (p *place) Begin(ctx context.Context) (storage.Turn, error) {
	t, err := p.Place.Begin(ctx)
	if err != nil {
		return nil, err
	}
	return turn{t, p.store}, nil
}

type turn struct {
	storage.Turn
	store *Store
}

func (t turn) Commit(ctx context.Context, format int, objects []storage.Staged, lines []byte) (lost bool, err error) {
	if len(objects) > 0 {
		if lost, err := t.during(ctx, func(ctx context.Context) error { return t.store.Keep(ctx, format, objects) }); err != nil {
			return lost, err
		}
	}
	return t.Turn.Commit(ctx, format, nil, lines)
}

func (t turn) Drop(ctx context.Context, digests []artifact.Digest) error {
	if err := t.Renew(ctx); err != nil {
		return err
	}
	_, err := t.during(ctx, func(ctx context.Context) error { return t.store.drop(ctx, digests) })
	return err
}

const renewEvery = 200 * time.Millisecond

// during keeps the turn while work goes on at the store, and stops the work if the turn is lost all the same.
func (t turn) during(ctx context.Context, work func(context.Context) error) (lost bool, err error) {
	working, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- work(working) }()
	ticker := time.NewTicker(renewEvery)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return false, err
		case <-ticker.C:
			if err := t.Renew(ctx); err != nil {
				cancel()
				<-done //nolint:errcheck // it was cancelled
				return true, err
			}
		}
	}
}
