package folder

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage"
)

// A survey is what a look at the end of the files found.
type survey struct {
	mark    position
	marked  bool     // there is a usable mark, if only of an empty chain
	vouched bool     // the events up to the mark went unread
	sound   position // the end of the last whole change
	stale   bool     // the mark needs writing again
	torn    []span
	damage  error
}

// A span is the end of a segment, from offset on.
type span struct {
	segment      segment
	offset, size int64
}

func (s survey) tip() storage.Tip {
	tip := storage.Tip{Head: s.sound.head, Damage: s.damage, Acknowledged: s.mark.head}
	for _, torn := range s.torn {
		tip.Torn += torn.size - torn.offset
	}
	return tip
}

func (s survey) settled() bool { return s.damage == nil && len(s.torn) == 0 && s.sound == s.mark }

func (l *Log) survey() (survey, error) {
	if mark, ok := l.unchanged(); ok {
		return survey{mark: mark, marked: true, vouched: true, sound: mark}, nil
	}
	mark, written := l.readMark()
	segments, err := l.segments()
	if err != nil {
		return survey{}, err
	}
	s := survey{mark: mark, marked: !written.IsZero()}
	if s.vouched = l.vouchedFor(mark, written, segments); s.vouched {
		s.sound = mark
	} else {
		s.stale = true
	}
	if err := l.walk(&s, segments); err != nil || s.damage != nil {
		return s, err
	}
	if s.sound.head.Seq < mark.head.Seq {
		s.damage = fmt.Errorf("%w: its tail is cut off: it ends at event %d, but event %d was acknowledged. %s", chain.ErrDamaged, s.sound.head.Seq, mark.head.Seq, storage.CutTailAdvice)
		return s, nil
	}
	s.stale = s.stale || s.sound != mark
	if s.torn, err = l.spansAfter(s.sound, segments); err == nil && s.settled() {
		l.remember(mark)
	}
	return s, err
}

// vouchedFor reports whether the events up to the mark can go unread: its line is where it says,
// the first segment is there, and no file was touched after the mark was written.
func (l *Log) vouchedFor(mark position, written time.Time, segments []segment) bool {
	last := slices.Index(segments, mark.segment)
	if last < 0 || segments[0] != 1 {
		return false
	}
	for _, s := range segments[:last+1] {
		info, err := os.Stat(l.path(s))
		if err != nil {
			return false
		}
		appendedTo := s == mark.segment && info.Size() > mark.offset
		if info.ModTime().After(written) && !appendedTo {
			return false
		}
	}
	f, err := os.Open(l.path(mark.segment))
	if err != nil {
		return false
	}
	defer f.Close()
	line := make([]byte, mark.length)
	_, readErr := f.ReadAt(line, mark.offset-mark.length)
	link, err := chain.CheckLine(line)
	return readErr == nil && err == nil && link.Head == mark.head
}

// walk checks the lines after s.sound and moves it to the end of each whole change.
func (l *Log) walk(s *survey, segments []segment) error {
	at := s.sound
	for i, seg := range segments {
		if seg < at.segment {
			continue
		}
		if seg > at.segment {
			if uint64(seg) != at.head.Seq+1 {
				s.damage = fmt.Errorf("%w: %s follows event %d, so events are missing or repeated", chain.ErrDamaged, seg.name(), at.head.Seq)
				return nil
			}
			at.segment, at.offset = seg, 0
		}
		if goOn, err := l.walkSegment(s, &at, i == len(segments)-1); !goOn {
			return err
		}
	}
	return nil
}

func (l *Log) walkSegment(s *survey, at *position, last bool) (goOn bool, err error) {
	f, err := os.Open(l.path(at.segment))
	if err != nil {
		return false, err
	}
	defer f.Close()
	for run, err := range runs(f, at.offset) {
		if err != nil {
			return false, err
		}
		for line := range bytes.Lines(run) {
			link, err := chain.CheckLine(line)
			switch {
			case err != nil && last && s.mayBeTorn(*at, line):
				return false, nil
			case err == nil && !link.Follows(at.head):
				err = errors.New("the line does not follow the one before it")
			case err == nil && link.Seq == s.mark.head.Seq && link.Hash != s.mark.head.Hash:
				err = errors.New("it is not the event that was acknowledged: the chain was rewritten")
			}
			if err != nil {
				s.damage = fmt.Errorf("%w at event %d in %s: %w", chain.ErrDamaged, at.head.Seq+1, at.segment.name(), err)
				return false, nil
			}
			at.head, at.length = link.Head, int64(len(line))
			at.offset += at.length
			if !continues(line) {
				s.sound = *at
			}
		}
	}
	return true, nil
}

// mayBeTorn reports whether a crash can explain a bad line after at. Past the mark, a power loss
// can leave any bytes. With no mark, only a line that was never finished gets that benefit.
func (s *survey) mayBeTorn(at position, line []byte) bool {
	if s.marked {
		return at.head.Seq >= s.mark.head.Seq
	}
	if _, err := chain.CheckLine(line); !errors.Is(err, chain.ErrUnfinished) {
		return false
	}
	// A whole line with another byte for its LF was finished, and then changed.
	_, err := chain.CheckLine(append(slices.Clone(line[:len(line)-1]), '\n'))
	return err != nil
}

func continues(line []byte) bool {
	// A key can also be spelled with escapes.
	if !bytes.Contains(line, []byte(`"more"`)) && !bytes.Contains(line, []byte(`\u00`)) {
		return false
	}
	e, _ := chain.ParseLine(line) // a line that hashes well but cannot be read is the rules' to refuse
	return e.More
}

func (l *Log) spansAfter(p position, segments []segment) ([]span, error) {
	var spans []span
	for _, seg := range segments {
		if seg < p.segment {
			continue
		}
		info, err := os.Stat(l.path(seg))
		if err != nil {
			return nil, err
		}
		if seg > p.segment {
			spans = append(spans, span{seg, 0, info.Size()})
		} else if info.Size() > p.offset {
			spans = append(spans, span{seg, p.offset, info.Size()})
		}
	}
	return spans, nil
}
