package s3

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/zeebo/blake3"
	"golang.org/x/sync/errgroup"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/pack"
)

const (
	leastPart   = 8 << 20
	mostParts   = 10_000
	partsAtOnce = 8
	abortWait   = 5 * time.Second
)

// An upload has all its parts in the store, where nobody can see them until it is completed.
type upload struct {
	store   *Store
	content artifact.Content
	id      string
	parts   []minio.CompletePart
	ended   bool
}

// Stage implements [storage.Store]. An upload needs its key at the start, and that is the digest. So a file is
// read twice, and a stream goes through a temporary file.
func (s *Store) Stage(ctx context.Context, r io.Reader) (storage.Staged, error) {
	if err := s.ready(ctx); err != nil {
		return nil, err
	}
	file, start := rereadable(r)
	var u *upload
	held, err := s.holder.Take(ctx, r, func(all io.Reader) (err error) {
		if file == nil {
			if file, err = os.CreateTemp("", "record-upload-"); err != nil {
				return err
			}
			// Where an open file can lose its name, not even a kill leaves the bytes behind.
			_ = os.Remove(file.Name())
			defer os.Remove(file.Name())
			defer file.Close()
			all = io.TeeReader(all, file)
		}
		u = &upload{store: s}
		if u.content, err = artifact.Sum(all); err != nil {
			return err
		}
		if err = u.send(ctx, io.NewSectionReader(file, start, u.content.Size)); err != nil {
			u.Discard()
		}
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case u != nil:
		return u, nil
	}
	return held, nil
}

func rereadable(r io.Reader) (file *os.File, start int64) {
	if from, ok := r.(storage.FileReader); ok {
		file := from.File
		info, statErr := file.Stat()
		if start, err := file.Seek(0, io.SeekCurrent); statErr == nil && err == nil && info.Mode().IsRegular() {
			return file, start
		}
	}
	return nil, 0
}

// send hashes the bytes again as they go, since the file may have changed after its first reading.
func (u *upload) send(ctx context.Context, r io.Reader) (err error) {
	s, size := u.store, u.content.Size
	if u.id, err = s.client.NewMultipartUpload(ctx, s.Bucket, u.key(), minio.PutObjectOptions{}); err != nil {
		return s.explain(ctx, err)
	}
	partSize := max(leastPart, (size+mostParts-1)/mostParts)
	u.parts = make([]minio.CompletePart, (size+partSize-1)/partSize)
	group, running := errgroup.WithContext(ctx)
	hash, spare := blake3.New(), make(chan []byte, partsAtOnce)
	for i := 0; i < len(u.parts) && err == nil; i++ {
		select {
		case s.parts <- struct{}{}:
		case <-running.Done():
			return cmp.Or(group.Wait(), ctx.Err())
		}
		var buffer []byte
		select {
		case buffer = <-spare:
		default:
			buffer = make([]byte, min(partSize, size))
		}
		part := buffer[:min(partSize, size-int64(i)*partSize)]
		if _, err = io.ReadFull(io.TeeReader(r, hash), part); err != nil {
			<-s.parts
			break
		}
		group.Go(func() error {
			defer func() { spare <- buffer; <-s.parts }()
			sent, err := s.client.PutObjectPart(running, s.Bucket, u.key(), u.id, i+1, bytes.NewReader(part), int64(len(part)),
				minio.PutObjectPartOptions{Sha256Hex: hexSHA256(part), DisableContentSha256: true})
			u.parts[i] = minio.CompletePart{PartNumber: i + 1, ETag: sent.ETag}
			return s.explain(running, err)
		})
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || (err == nil && artifact.Digest(hash.Sum(nil)) != u.content.Digest) {
		err = rules.Invalid("a file changed while it was being stored; record it again once nothing writes to it")
	}
	return cmp.Or(group.Wait(), err)
}

func hexSHA256(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (u *upload) key() string               { return u.store.keyOf(u.content.Digest) }
func (u *upload) Content() artifact.Content { return u.content }

// complete may be repeated, as it is when an answer or the writers' turn was lost.
func (u *upload) complete(ctx context.Context) error {
	s := u.store
	if !u.ended {
		_, err := s.client.CompleteMultipartUpload(ctx, s.Bucket, u.key(), u.id, u.parts, minio.PutObjectOptions{})
		if u.ended = err == nil; u.ended || codeOf(err) != minio.NoSuchUpload {
			return s.explain(ctx, err)
		}
	}
	info, err := s.client.StatObject(ctx, s.Bucket, u.key(), minio.StatObjectOptions{})
	if codeOf(err) == minio.NoSuchKey || (err == nil && info.Size != u.content.Size) {
		return fmt.Errorf("%s lost an upload; send the file again", s.Address)
	}
	return s.explain(ctx, err)
}

func (u *upload) Discard() {
	if u.id != "" && !u.ended {
		ctx, cancel := context.WithTimeout(context.Background(), abortWait)
		defer cancel()
		_ = u.store.client.AbortMultipartUpload(ctx, u.store.Bucket, u.key(), u.id)
	}
	u.ended = true
}

// Keep implements [storage.Store]. Until then nothing shows in the bucket, so a write that is refused leaves nothing.
func (s *Store) Keep(ctx context.Context, _ int, objects []storage.Staged) error {
	seen := map[artifact.Digest]bool{}
	var distinct []storage.Staged
	for _, object := range objects {
		if d := object.Content().Digest; !seen[d] {
			seen[d], distinct = true, append(distinct, object)
		}
	}
	return each(ctx, s, distinct, func(ctx context.Context, object storage.Staged) error {
		switch object := object.(type) {
		case *upload:
			return object.complete(ctx)
		case *pack.Held:
			data, err := object.Bytes()
			if err != nil {
				return err
			}
			return s.put(ctx, s.keyOf(object.Content().Digest), data)
		}
		return storage.ErrNotStaged
	})
}

func (s *Store) put(ctx context.Context, key string, data []byte) error {
	_, err := s.client.PutObject(ctx, s.Bucket, key, bytes.NewReader(data), int64(len(data)), "", hexSHA256(data), minio.PutObjectOptions{DisableContentSha256: true})
	return s.explain(ctx, err)
}
