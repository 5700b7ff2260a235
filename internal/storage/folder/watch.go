package folder

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"time"
)

const watchEvery = 15 * time.Millisecond

// Watch implements [storage.Place]. It reads the mark, which is one short line and moves with each
// commit. The system's notifications would miss other hosts' writes to a shared folder, and Linux allows
// a user only 128 listeners.
func (l *Log) Watch(ctx context.Context, grown func()) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	file := filepath.Join(l.dir, markFile)
	seen, _ := os.ReadFile(file)
	grown()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if mark, _ := os.ReadFile(file); !bytes.Equal(mark, seen) {
			seen = mark
			grown()
		}
	}
}
