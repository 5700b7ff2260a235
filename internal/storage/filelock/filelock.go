// Package filelock lets processes take turns on a file. The system frees the lock when its holder
// dies, and a waiter that gives up can name the holder.
package filelock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/record/record/internal/storage/durable"
)

// ErrTimeout reports a wait that ran out.
var ErrTimeout = errors.New("lock wait ran out")

// The holder's note has a fixed width, so it is overwritten in place, even on a full disk. It
// starts after the first byte, which Windows locks against readers.
const (
	noteOffset = 1
	noteWidth  = 96
)

// Acquire waits up to wait for the lock on path, and returns the function that frees it.
func Acquire(ctx context.Context, path string, wait time.Duration) (func() error, error) {
	return acquire(ctx, path, wait, false)
}

// AcquireToRead is Acquire for a reader, who only has to keep writers out. If it may not write the file, it shares
// the lock with others like it.
func AcquireToRead(ctx context.Context, path string, wait time.Duration) (func() error, error) {
	return acquire(ctx, path, wait, true)
}

func acquire(ctx context.Context, path string, wait time.Duration, mayShare bool) (func() error, error) {
	// NFS grants an exclusive lock only on a file that is open for writing.
	lock := flock.New(path, flock.SetPermissions(0o666), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	take := lock.Lock
	got, err := lock.TryLock()
	if durable.IsReadOnly(err) {
		if lock = flock.New(path, flock.SetPermissions(0o666)); mayShare {
			take = lock.RLock
			got, err = lock.TryRLock()
		} else {
			refusal := err
			take = lock.Lock
			if got, err = lock.TryLock(); errors.Is(err, syscall.EBADF) {
				err = refusal
			}
		}
	}
	if err == nil && !got {
		err = await(ctx, lock, take, wait)
	}
	if err != nil {
		return nil, err
	}
	noteHolder(path)
	return lock.Unlock, nil
}

// await blocks in the kernel, which hands the lock over sooner and more fairly than polling does.
func await(ctx context.Context, lock *flock.Flock, take func() error, wait time.Duration) error {
	locked := make(chan error, 1)
	go func() { locked <- take() }()
	timer := time.NewTimer(wait)
	defer timer.Stop()

	var err error
	select {
	case err := <-locked:
		return err
	case <-ctx.Done():
		err = ctx.Err()
	case <-timer.C:
		err = fmt.Errorf("%w after %s: %s is held by %s", ErrTimeout, wait, lock.Path(), Holder(lock.Path()))
	}
	go func() {
		if <-locked == nil {
			_ = lock.Unlock()
		}
	}()
	return err
}

// noteHolder leaves the arguments out, since they may hold a token.
func noteHolder(path string) {
	f, err := durable.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer f.Close()
	note := fmt.Sprintf("process %d (%.30s) since %s", os.Getpid(), filepath.Base(os.Args[0]), time.Now().UTC().Format(time.RFC3339))
	_, _ = f.WriteAt(fmt.Appendf(nil, "%-*s", noteWidth, note), noteOffset)
}

// Holder describes the process that took the lock last.
func Holder(path string) string {
	note := make([]byte, noteWidth)
	if f, err := os.Open(path); err == nil {
		defer f.Close()
		if _, err := f.ReadAt(note, noteOffset); err == nil {
			return strings.TrimSpace(string(note))
		}
	}
	return "an unknown process"
}
