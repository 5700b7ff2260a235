// Package interruptible reads pipes and terminals, whose reads can wait for ever, only as long as a context lasts.
package interruptible

import (
	"cmp"
	"context"
	"io"
	"os"
)

// Open is os.Open. Opening a named pipe waits for a writer, so any error of a file that is not regular comes from Read.
func Open(ctx context.Context, path string) (io.ReadCloser, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return relay(ctx, func(to io.Writer) error {
			f, err := os.Open(path)
			if err != nil {
				return err
			}
			defer f.Close()
			defer context.AfterFunc(ctx, func() { _ = f.Close() })()
			_, err = io.Copy(to, f)
			return err
		}), nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Reader returns the bytes of r, which it reads ahead.
func Reader(ctx context.Context, r io.Reader) io.Reader {
	return relay(ctx, func(to io.Writer) error {
		_, err := io.Copy(to, r)
		return err
	})
}

// relay leaves send behind when ctx ends, since not every system can break a call that waits.
func relay(ctx context.Context, send func(io.Writer) error) io.ReadCloser {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		err := send(w)
		// The same Ctrl-C may have ended the writer, and what it sent must not pass for all of it.
		w.CloseWithError(cmp.Or(ctx.Err(), err))
	}()
	return r
}
