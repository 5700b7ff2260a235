package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/durable"
)

const tornDir = "torn"

type fileTurn struct {
	log *Log
	end position
	*hold
}

// Begin implements [storage.Log].
func (l *Log) Begin(ctx context.Context) (storage.Turn, error) {
	if h, end := l.streak.resume(); h != nil {
		return &fileTurn{l, end, h}, nil
	}
	unlock, err := l.lock(ctx)
	if err != nil {
		return nil, err
	}
	end, err := l.settle()
	if err != nil {
		return nil, errors.Join(err, unlock())
	}
	return &fileTurn{l, end, &hold{unlock: unlock, since: time.Now()}}, nil
}

// settle leaves the files ending in a whole, durable change.
func (l *Log) settle() (position, error) {
	s, err := l.survey()
	if err = errors.Join(err, s.damage); err != nil {
		return position{}, err
	}
	for _, torn := range s.torn {
		data, err := l.readSpan(torn)
		if err == nil {
			err = l.setAside(data, s.sound.head)
		}
		if err == nil {
			err = l.cut(torn)
		}
		if err != nil {
			return position{}, fmt.Errorf("setting a torn change aside: %w", err)
		}
		s.stale = true
	}
	return s.sound, l.adopt(s)
}

func (l *Log) readSpan(s span) ([]byte, error) {
	f, err := os.Open(l.path(s.segment))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.NewSectionReader(f, s.offset, s.size-s.offset))
}

func (l *Log) setAside(data []byte, after chain.Head) error {
	if len(data) == 0 {
		return nil
	}
	if err := durable.Mkdir(filepath.Join(l.dir, tornDir)); err != nil {
		return err
	}
	path := filepath.Join(l.dir, tornDir, fmt.Sprintf("%012d-%.12s.jsonl", after.Seq+1, chain.Sum(data)))
	if err := durable.WriteFile(path, data, 0o666); err != nil {
		return err
	}
	l.options.Notify(fmt.Sprintf("a torn change after event %d was never acknowledged; its %d bytes are set aside in %s", after.Seq, len(data), path))
	return nil
}

func (l *Log) cut(s span) error {
	if s.offset == 0 {
		return durable.Remove(l.path(s.segment))
	}
	return durable.Truncate(l.path(s.segment), s.offset)
}

func (t *fileTurn) Head() chain.Head { return t.end.head }
func (t *fileTurn) Now() time.Time   { return t.log.options.Now() }

func (t *fileTurn) End() error {
	h := t.hold
	if t.hold = nil; h == nil {
		return nil
	}
	return t.log.streak.pause(h, t.end)
}

func (t *fileTurn) Renew(context.Context) error { return nil }

func (t *fileTurn) Append(_ context.Context, lines []byte) error {
	first, _ := chain.ParseLink(lines)
	last := lastLine(lines)
	link, err := chain.CheckLine(last)
	if err != nil || !first.Follows(t.end.head) || continues(last) {
		return fmt.Errorf("the lines are not whole changes that follow event %d", t.end.head.Seq)
	}
	if t.hold == nil {
		return errors.New("the turn to write has ended")
	}
	at := t.end
	if at.segment == 0 || at.offset >= t.log.segmentLimit {
		at.segment, at.offset = segment(first.Seq), 0
	}
	if written, err := t.write(at, lines); written == 0 && durable.IsReadOnly(err) {
		return fmt.Errorf("nothing was written: %w", err)
	} else if err != nil {
		t.closeFiles()
		// After a failed fsync the bytes may be visible yet never reach the disk, so they must
		// leave the chain even where there is no room to keep them.
		_ = t.log.setAside(lines[:written], at.head)
		if cutErr := t.log.cut(span{segment: at.segment, offset: at.offset}); cutErr != nil {
			return fmt.Errorf("%w; taking the change back failed too, so it may yet stand: %w", err, cutErr)
		}
		return err
	}
	end := position{head: link.Head, segment: at.segment, offset: at.offset + int64(len(lines)), length: int64(len(last))}
	t.end = end
	t.writeMark(t.log.remember(end).text)
	return nil
}

func (t *fileTurn) write(at position, lines []byte) (written int, err error) {
	if t.segment == nil || at.offset == 0 {
		t.closeFiles()
		if t.segment, err = durable.OpenFile(t.log.path(at.segment), os.O_WRONLY|os.O_CREATE, 0o666); err != nil {
			return 0, err
		}
	}
	if written, err = t.segment.WriteAt(lines, at.offset); err == nil {
		err = durable.Sync(t.segment)
	}
	if err == nil && at.offset == 0 {
		err = durable.SyncDir(filepath.Join(t.log.dir, segmentDir))
	}
	return written, err
}

// writeMark ignores failure: the events are durable, and the next turn finds them past the mark.
func (t *fileTurn) writeMark(text []byte) {
	if t.mark == nil {
		t.mark, _ = t.log.openMark()
	}
	if t.mark != nil {
		_, _ = t.mark.WriteAt(text, 0)
	}
}

func (t *fileTurn) Commit(ctx context.Context, format int, objects []storage.Staged, lines []byte) (lost bool, err error) {
	if err := t.log.objects.Keep(ctx, format, objects); durable.IsReadOnly(err) {
		return false, fmt.Errorf("storing an artifact: nothing was written: %w", err)
	} else if err != nil {
		return false, fmt.Errorf("storing an artifact: %w", err)
	}
	if len(lines) == 0 {
		return false, nil
	}
	if err := t.Append(ctx, lines); err != nil {
		return false, fmt.Errorf("appending to the chain: %w", err)
	}
	return false, nil
}

func (t *fileTurn) Drop(ctx context.Context, digests []artifact.Digest) error {
	if err := t.log.objects.packs.Drop(ctx, setOf(digests)); err != nil {
		return err
	}
	return t.log.objects.removeFiles(digests)
}
