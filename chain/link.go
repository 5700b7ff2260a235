package chain

import (
	"bytes"
	"errors"
	"fmt"
)

// MaxLine is the most bytes that an event's line may have, its LF included.
const MaxLine = 1 << 20

const (
	hashOpen   = `{"hash":"`
	seqOpen    = `","seq":`
	prevOpen   = `,"prev":"`
	hexWidth   = 2 * len(Hash{})
	hashedFrom = len(hashOpen) + hexWidth + len(`",`)
	seqFrom    = len(hashOpen) + hexWidth + len(seqOpen)
)

// The faults that [CheckLine] tells apart.
var (
	ErrUnfinished  = errors.New("the line is cut short")
	ErrLineEndings = errors.New("the line ends in CRLF: line endings were converted")
	ErrHash        = errors.New("the line does not match its hash")
	ErrMalformed   = errors.New("the line is not an event")
)

// A Link is the part of an event that places it in the chain.
type Link struct {
	Head
	Prev Hash
}

// Follows reports whether the event comes right after head.
func (l Link) Follows(head Head) bool { return l.Seq == head.Seq+1 && l.Prev == head.Hash }

// CheckLine checks a line against its own hash. Beside an error it still returns the link that the
// line states, if that can be read.
func CheckLine(line []byte) (Link, error) {
	link, ok := ParseLink(line)
	switch {
	case len(line) > MaxLine:
		return link, fmt.Errorf("%w: it is longer than %d bytes", ErrMalformed, MaxLine)
	case !bytes.HasSuffix(line, []byte("\n")):
		return link, ErrUnfinished
	case !ok:
		return link, fmt.Errorf("%w: it does not start with hash, seq and prev", ErrMalformed)
	case Sum(line[hashedFrom:]) == link.Hash:
		return link, nil
	case bytes.HasSuffix(line, []byte("\r\n")):
		return link, ErrLineEndings
	}
	return link, ErrHash
}

// ParseLink reads the link that a line states, and checks no hash.
func ParseLink(line []byte) (Link, bool) {
	seq, rest, ok := ParseSeq(line)
	if !ok {
		return Link{}, false
	}
	link := Link{Head: Head{Seq: seq}}
	rest, ok = bytes.CutPrefix(rest, []byte(prevOpen))
	ok = ok && len(rest) > hexWidth &&
		link.Hash.UnmarshalText(line[len(hashOpen):][:hexWidth]) == nil &&
		link.Prev.UnmarshalText(rest[:hexWidth]) == nil
	if !ok {
		return Link{}, false
	}
	return link, true
}

// ParseSeq reads the seq from the start of a line, and returns what follows it.
func ParseSeq(line []byte) (seq uint64, rest []byte, ok bool) {
	if len(line) <= seqFrom || !bytes.HasPrefix(line, []byte(hashOpen)) || !bytes.HasSuffix(line[:seqFrom], []byte(seqOpen)) {
		return 0, nil, false
	}
	rest = line[seqFrom:]
	for digits, c := range rest {
		if c == ',' && seq > 0 {
			return seq, rest[digits:], true
		}
		if seq = 10*seq + uint64(c-'0'); c-'0' > 9 || seq == 0 || seq >= 1<<53 {
			break
		}
	}
	return 0, nil, false
}

// ErrDamaged reports stored events that are missing or changed. A damaged log takes no writes.
var ErrDamaged = errors.New("the chain is damaged")
