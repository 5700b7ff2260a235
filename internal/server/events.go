package server

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

const heartbeat = 15 * time.Second

// events follows the chain as server-sent events. Each stream reads the log for itself, so a slow
// client holds up nobody, and the server buffers nothing for it.
func (s *server) events(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
	key := handle(l).Key().ID
	if err := s.takeStream(key); err != nil {
		return err
	}
	defer s.streams.free(key)
	pinned, err := handle(l).Pin(r.Context())
	if err != nil {
		return err
	}
	next, err := firstWanted(r, pinned.Head.Seq)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	// A client that loses the stream before any event still knows where to resume.
	fmt.Fprintf(w, "retry: 1000\nid: %d\n\n", next-1)
	if err := s.follow(w, r, next, pinned.Head.Seq); err != nil && r.Context().Err() == nil {
		failure, _ := encode(wire.Failure{Error: toWire(err)})
		fmt.Fprintf(w, "event: error\ndata: %s\n\n", failure)
	}
	return nil
}

func (s *server) takeStream(key string) error {
	if !s.streams.take(key) {
		return apierr.New(ledger.Failed, "overloaded", "the server has as many event streams and waits open as it allows this key; try again, or raise its --max-connections")
	}
	return nil
}

func firstWanted(r *http.Request, head uint64) (uint64, error) {
	from, err := number(r, "from", head+1)
	if last := r.Header.Get("Last-Event-ID"); last != "" && err == nil {
		if from, err = strconv.ParseUint(last, 10, 63); err != nil {
			return 0, apierr.Invalid("Last-Event-ID must be an event's seq, not %.40q", last)
		}
		from++
	}
	if err == nil && from > head+1 {
		err = apierr.Invalid("the stream cannot start at event %d, as the chain ends with %d; is this the same ledger?", from, head)
	}
	return max(from, 1), err
}

func (s *server) follow(w http.ResponseWriter, r *http.Request, next, head uint64) error {
	ctx := r.Context()
	defer s.heads.watch()()
	beat := time.NewTicker(min(heartbeat, s.Stall/2))
	defer beat.Stop()
	for r.Method != http.MethodHead {
		latest, moved := s.heads.latest()
		// The key is checked after the head is known, so no event from after its revocation goes out.
		l, err := s.holderOf(ctx, keyOf(r))
		if head = max(head, latest.Head.Seq); err == nil && next <= head {
			next, err = s.sendEvents(ctx, w, l, next, head)
		}
		if err == nil && latest.Damage != nil {
			err = apierr.New(ledger.Failed, "damaged", "%v; for details: record verify", latest.Damage)
		}
		if err == nil {
			err = http.NewResponseController(w).Flush()
		}
		if err != nil {
			return err
		}
		select {
		case <-moved:
		case <-beat.C:
			_, _ = io.WriteString(w, ":\n\n")
		case <-s.stopping:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

// sendEvents returns the first seq that it did not send. It breaks off when the server stops.
func (s *server) sendEvents(ctx context.Context, w io.Writer, l *ledger.Ledger, next, through uint64) (uint64, error) {
	var out []byte
	for block, err := range handle(l).Read(ctx, next, through) {
		if err != nil {
			return next, err
		}
		sound := true
		out = out[:0]
		for line := range bytes.Lines(block.Data) {
			link, err := chain.CheckLine(line)
			// A CR would end the message early, and let the rest of the line pass for another.
			if sound = err == nil && link.Seq == next && !bytes.ContainsRune(line, '\r'); !sound {
				break
			}
			out = fmt.Appendf(out, "id: %d\ndata: %s\n", next, line)
			if next++; len(out) >= spoolBlock {
				if _, err := w.Write(out); err != nil {
					return next, err
				}
				out = out[:0]
			}
		}
		if _, err := w.Write(out); err != nil {
			return next, err
		}
		select {
		case <-s.stopping:
			return next, nil
		default:
		}
		if !sound {
			break
		}
	}
	if next <= through {
		return next, apierr.New(ledger.Failed, "damaged", "event %d is missing or damaged; for details: record verify", next)
	}
	return next, nil
}
