package server

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/record/record/ledger"
)

const spoolBlock = 64 << 10

// A spool takes a whole reply before any of it is sent. Whatever the reply was made from is then free,
// however slowly its client reads. All but its last block is kept compressed, and counts as unsent.
type spool struct {
	http.ResponseWriter
	unsent *unsent
	// owed marks the answer to a write, which is never refused, since its work is done.
	owed bool

	status int
	length int
	last   []byte
	packed []byte // room for compressing
	err    error

	// These belong to unsent.
	blocks [][]byte
	size   int
	taken  time.Time // when the client last took a block; zero until the reply is complete
}

// spooled returns a handler that may fail even after it has written.
func (s *server) spooled(owed bool, h handler) handler {
	return func(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
		reply := &spool{ResponseWriter: w, unsent: s.unsent, owed: owed}
		defer reply.reset()
		if err := cmp.Or(h(reply, r, l), reply.err); err != nil {
			w.Header().Del("Content-Encoding")
			w.Header().Del("ETag")
			return err
		}
		reply.send()
		return nil
	}
}

func (s *spool) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func (s *spool) WriteHeader(status int) { s.status = status }

func (s *spool) Write(p []byte) (n int, err error) {
	for n < len(p) && s.err == nil {
		if len(s.last) == spoolBlock {
			s.packed = s2.Encode(s.packed[:cap(s.packed)], s.last)
			s.last, s.err = s.last[:0], s.unsent.add(s, append([]byte(nil), s.packed...))
		}
		fits := min(len(p)-n, spoolBlock-len(s.last))
		s.last, n = append(s.last, p[n:n+fits]...), n+fits
	}
	s.length += n
	return n, s.err
}

// reset forgets what was written.
func (s *spool) reset() {
	if s.length > spoolBlock {
		s.unsent.drop(s)
	}
	s.status, s.length, s.last, s.err = 0, 0, s.last[:0], nil
}

func (s *spool) send() {
	w := s.ResponseWriter
	w.Header().Set("Content-Length", strconv.Itoa(s.length))
	w.WriteHeader(cmp.Or(s.status, http.StatusOK))
	for left := s.length - len(s.last); left > 0; left -= spoolBlock {
		// The block of a reply that was dropped is nil, which does not decode.
		block, err := s2.Decode(s.packed[:cap(s.packed)], s.unsent.take(s))
		if err == nil {
			_, err = w.Write(block)
		}
		if err != nil {
			panic(http.ErrAbortHandler)
		}
	}
	_, _ = w.Write(s.last) // the client may have gone
}
