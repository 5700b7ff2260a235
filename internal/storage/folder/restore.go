package folder

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/zeebo/blake3"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/durable"
)

const damagedDir = "damaged"

// Restore replaces a damaged log's events with the whole chain that mended yields, line by line.
// That runs during the writers' turn, and may read the log. Every file that changes is first kept
// under damaged/, and Restore returns those paths. A chain that lacks the last acknowledged event
// is refused.
func (l *Log) Restore(ctx context.Context, mended func(storage.Tip) iter.Seq2[[]byte, error]) (kept []string, err error) {
	unlock, err := l.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	s, err := l.survey()
	if err != nil {
		return nil, err
	}
	r := restorer{log: l, acknowledged: s.mark.head}
	defer r.discard()
	if r.old, err = l.segments(); err != nil {
		return nil, err
	}
	for line, err := range mended(s.tip()) {
		if err == nil {
			err = r.add(line)
		}
		if err != nil {
			return nil, err
		}
	}
	if r.more || r.end.head.Seq < max(s.mark.head.Seq, 1) {
		return nil, fmt.Errorf("%w: it would end at event %d, before its last acknowledged change does", chain.ErrDamaged, r.end.head.Seq)
	}
	if err := r.closeSegment(); err != nil {
		return nil, err
	}
	if kept, err = r.install(); err == nil {
		l.createMark(r.end)
	}
	return kept, err
}

// A restorer writes new segments beside the old ones, and keeps the old ones' bounds where it can.
type restorer struct {
	log          *Log
	acknowledged chain.Head
	old          []segment
	made         []madeSegment

	end  position
	more bool
	file *os.File
	out  *bufio.Writer
}

type madeSegment struct {
	segment
	temp string // empty if the old file has the same bytes
}

func (r *restorer) add(line []byte) error {
	link, err := chain.CheckLine(line)
	if err != nil || !link.Follows(r.end.head) || (link.Seq == r.acknowledged.Seq && link.Head != r.acknowledged) {
		return fmt.Errorf("%w: the line for event %d is not of this chain", chain.ErrDamaged, r.end.head.Seq+1)
	}
	_, startedOne := slices.BinarySearch(r.old, segment(link.Seq))
	if r.file == nil || (!r.more && (startedOne || r.full())) {
		if err := r.closeSegment(); err != nil {
			return err
		}
		if r.file, err = durable.CreateTemp(filepath.Join(r.log.dir, segmentDir), 0o666); err != nil {
			return err
		}
		r.end.segment, r.end.offset, r.out = segment(link.Seq), 0, bufio.NewWriterSize(r.file, storage.FullBlock)
		r.made = append(r.made, madeSegment{r.end.segment, r.file.Name()})
	}
	r.end.head, r.end.length, r.more = link.Head, int64(len(line)), continues(line)
	r.end.offset += r.end.length
	_, err = r.out.Write(line)
	return err
}

func (r *restorer) full() bool {
	if r.end.offset < r.log.segmentLimit {
		return false
	}
	old, err := os.Stat(r.log.path(r.end.segment))
	return err != nil || r.end.offset >= old.Size()
}

func (r *restorer) closeSegment() error {
	if r.file == nil {
		return nil
	}
	err := errors.Join(r.out.Flush(), durable.Sync(r.file), r.file.Close())
	r.file = nil
	if err != nil {
		return err
	}
	made := &r.made[len(r.made)-1]
	sum, err := sumFile(made.temp)
	if old, oldErr := sumFile(r.log.path(made.segment)); err == nil && oldErr == nil && old == sum {
		err, made.temp = os.Remove(made.temp), ""
	}
	return err
}

// install goes from the last segment to the first, and removes strays last, so that an event which
// moves to another file is in both for a moment, and never in neither.
func (r *restorer) install() (kept []string, err error) {
	keep := func(s segment) error {
		sum, err := sumFile(r.log.path(s))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		path := filepath.Join(r.log.dir, damagedDir, fmt.Sprintf("%012d-%.12s.jsonl", uint64(s), sum))
		kept = append(kept, path)
		return durable.Keep(r.log.path(s), path)
	}
	strays := slices.Clone(r.old)
	for _, made := range slices.Backward(r.made) {
		if strays = slices.DeleteFunc(strays, func(s segment) bool { return s == made.segment }); made.temp == "" {
			continue
		}
		if err = keep(made.segment); err == nil {
			err = durable.Replace(made.temp, r.log.path(made.segment))
		}
		if err != nil {
			return kept, err
		}
	}
	for _, stray := range strays {
		if err = keep(stray); err == nil {
			err = durable.Remove(r.log.path(stray))
		}
		if err != nil {
			return kept, err
		}
	}
	return kept, nil
}

func (r *restorer) discard() {
	if r.file != nil {
		_ = r.file.Close()
	}
	for _, made := range r.made {
		_ = os.Remove(made.temp)
	}
}

func sumFile(path string) (chain.Hash, error) {
	f, err := os.Open(path)
	if err != nil {
		return chain.Hash{}, err
	}
	defer f.Close()
	hash := blake3.New()
	_, err = io.Copy(hash, f)
	return chain.Hash(hash.Sum(nil)), err
}
