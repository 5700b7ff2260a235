// Package s3 keeps a ledger's objects in a bucket, each under its digest, while the chain stays where it is.
package s3

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/pack"
)

const (
	ownerKey       = "ledger"
	objectsKey     = "objects/"
	requestsAtOnce = 64
)

// A Store is a [storage.Store]. It connects when it is first used, so a command that reads no object needs no
// credentials.
type Store struct {
	Note
	holder pack.Holder
	parts  chan struct{} // bounds the parts that are in memory

	mu        sync.Mutex
	client    *minio.Core
	transport *http.Transport
	checked   bool
}

// New returns the store that a note describes.
func New(note Note) *Store {
	return &Store{Note: note, holder: pack.Holder{Dir: os.TempDir(), Perm: 0o600}, parts: make(chan struct{}, partsAtOnce)}
}

// Close ends the connections.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.transport != nil {
		s.transport.CloseIdleConnections()
	}
}

func (s *Store) keyOf(d artifact.Digest) string {
	name := d.String()
	return s.key(objectsKey + name[:2] + "/" + name[2:])
}

// owner returns the name that the prefix holds, or "". The caller has the mutex.
func (s *Store) owner(ctx context.Context) (name string, err error) {
	if s.client == nil {
		if s.client, s.transport, err = connect(); err != nil {
			return "", err
		}
	}
	body, _, _, err := s.client.GetObject(ctx, s.Bucket, s.key(ownerKey), minio.GetObjectOptions{})
	if codeOf(err) == minio.NoSuchKey {
		return "", nil
	}
	if err != nil {
		return "", s.explain(ctx, err)
	}
	defer body.Close()
	text, err := io.ReadAll(io.LimitReader(body, 256))
	return strings.TrimSpace(string(text)), s.explain(ctx, err)
}

// ready connects, and makes sure that the prefix is this ledger's.
func (s *Store) ready(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.checked {
		return nil
	}
	owner, err := s.owner(ctx)
	switch {
	case err != nil:
		return err
	case owner == "":
		return fmt.Errorf("%w: %s/%s is not there; check AWS_ENDPOINT_URL, or, if the bucket was emptied, run record init --objects %[2]s and then record repair", ErrWrongStore, s.Address, ownerKey)
	case owner != s.Owner:
		return fmt.Errorf("%w: %s belongs to another ledger; check AWS_ENDPOINT_URL", ErrWrongStore, s.Address)
	}
	s.checked = true
	return nil
}

// Available refuses a prefix that is another ledger's, or that holds objects of no known owner.
func (s *Store) Available(ctx context.Context, mustBeEmpty bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	owner, err := s.owner(ctx)
	if err != nil || owner == s.Owner {
		return err
	}
	taken := owner != ""
	if !taken && mustBeEmpty {
		for found := range s.client.ListObjectsIter(ctx, s.Bucket, minio.ListObjectsOptions{Prefix: s.key(objectsKey), Recursive: true, MaxKeys: 1}) {
			taken, err = found.Err == nil, s.explain(ctx, found.Err)
			break
		}
	}
	if taken {
		return rules.Invalid("%s is in use by another ledger; give each ledger a prefix of its own", s.Address)
	}
	return err
}

// Claim marks the prefix as this ledger's.
func (s *Store) Claim(ctx context.Context) error {
	if s.ready(ctx) == nil {
		return nil
	}
	if err := s.Available(ctx, false); err != nil {
		return err
	}
	if err := s.put(ctx, s.key(ownerKey), []byte(s.Owner+"\n")); err != nil {
		return err
	}
	return s.ready(ctx)
}

// Open implements [storage.Store].
func (s *Store) Open(ctx context.Context, d artifact.Digest) (io.ReadCloser, error) {
	if err := s.ready(ctx); err != nil {
		return nil, err
	}
	body, _, _, err := s.client.GetObject(ctx, s.Bucket, s.keyOf(d), minio.GetObjectOptions{})
	if codeOf(err) == minio.NoSuchKey {
		err = fmt.Errorf("%w: s3://%s/%s", artifact.ErrMissing, s.Bucket, s.keyOf(d))
		// Keys that may only read objects cannot tell.
		if versions, _ := s.versions(ctx, s.keyOf(d)); len(versions) > 0 {
			err = fmt.Errorf("%w; %w", err, storage.ErrOlderVersions)
		}
		return nil, err
	}
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	return download{body, func(err error) error { return s.explain(ctx, err) }}, nil
}

// A download that breaks off says so, and is not taken for a changed object.
type download struct {
	io.ReadCloser
	explain func(error) error
}

func (d download) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	if err != io.EOF { //nolint:errorlint // readers must pass EOF on bare
		err = d.explain(err)
	}
	return n, err
}

// List implements [storage.Store].
func (s *Store) List(ctx context.Context) iter.Seq2[storage.Listed, error] {
	return func(yield func(storage.Listed, error) bool) {
		err := s.ready(ctx)
		if err == nil {
			for found := range s.client.ListObjectsIter(ctx, s.Bucket, minio.ListObjectsOptions{Prefix: s.key(objectsKey), Recursive: true}) {
				if err = s.explain(ctx, found.Err); err != nil {
					break
				}
				d, nameErr := artifact.ParseDigest(strings.Replace(strings.TrimPrefix(found.Key, s.key(objectsKey)), "/", "", 1))
				if nameErr == nil && !yield(storage.Listed{Digest: d, Size: found.Size}, nil) {
					return
				}
			}
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			yield(storage.Listed{}, err)
		}
	}
}

// each does many requests at once, and starts no more after the first failure.
func each[T any](ctx context.Context, s *Store, all []T, do func(context.Context, T) error) error {
	if len(all) == 0 {
		return nil
	}
	if err := s.ready(ctx); err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for _, one := range all {
		if running.Err() == nil {
			group.Go(func() error { return do(running, one) })
		}
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

// drop deletes as any program would, so a bucket with versions keeps the bytes for as long as its owner wants.
func (s *Store) drop(ctx context.Context, digests []artifact.Digest) error {
	return each(ctx, s, digests, func(ctx context.Context, d artifact.Digest) error { return s.remove(ctx, s.keyOf(d), "") })
}

func (s *Store) remove(ctx context.Context, key, version string) error {
	return s.explain(ctx, s.client.RemoveObject(ctx, s.Bucket, key, minio.RemoveObjectOptions{VersionID: version}))
}

// Erase implements [storage.Store]. It removes every version, and the uploads that were never finished.
func (s *Store) Erase(ctx context.Context, digests ...artifact.Digest) error {
	return each(ctx, s, digests, func(ctx context.Context, d artifact.Digest) error {
		key := s.keyOf(d)
		if err := s.client.RemoveIncompleteUpload(ctx, s.Bucket, key); err != nil && codeOf(err) != minio.NoSuchUpload {
			return s.explain(ctx, err)
		}
		for range 3 {
			versions, err := s.versions(ctx, key)
			if codeOf(err) == minio.NotImplemented {
				return s.remove(ctx, key, "")
			}
			if err != nil || len(versions) == 0 {
				return s.explain(ctx, err)
			}
			// The newest goes last, so that an audit sees an erasure that was cut short.
			for _, version := range slices.Backward(versions) {
				if err := s.remove(ctx, key, version); err != nil {
					return err
				}
			}
		}
		return fmt.Errorf("s3://%s/%s still has versions after they were deleted", s.Bucket, key)
	})
}

func (s *Store) versions(ctx context.Context, key string) (ids []string, err error) {
	for found := range s.client.ListObjectsIter(ctx, s.Bucket, minio.ListObjectsOptions{Prefix: key, Recursive: true, WithVersions: true}) {
		if found.Err != nil {
			return nil, found.Err
		}
		if found.Key == key {
			ids = append(ids, found.VersionID)
		}
	}
	return ids, ctx.Err()
}
