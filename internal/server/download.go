package server

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/upkeep"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

const downloadBuffer = 256 << 10

// attach makes bytes a download, whatever they hold and whatever they are called.
func attach(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)}))
}

// stream breaks the connection if r fails, so that no client takes a part for the whole.
func stream(w io.Writer, r io.Reader, size int64) {
	if _, err := io.CopyBuffer(w, struct{ io.Reader }{r}, make([]byte, min(size+1, downloadBuffer))); err != nil {
		panic(http.ErrAbortHandler)
	}
}

// content sends an artifact's bytes. Only their end shows whether they match their digest, so the last
// is held back until then, and the length is stated: over HTTP/1.0, as proxies speak it, nothing else
// tells a broken connection from the end. It reads one buffer ahead,
// so that a small file which fails gets an error, and not a connection that breaks unanswered.
func content(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
	a, stored, err := l.OpenContent(r.Context(), r.PathValue("ref"))
	if err != nil {
		return err
	}
	defer stored.Close()
	var start []byte
	if r.Method != http.MethodHead {
		if start, err = io.ReadAll(io.LimitReader(stored, downloadBuffer)); err != nil {
			return err
		}
	}
	attach(w, cmp.Or(a.Name, a.ID))
	w.Header().Set("ETag", strconv.Quote(a.Digest.String()))
	if marks := a.Marks(); len(marks) > 0 {
		w.Header().Set(wire.MarksHeader, strings.Join(marks, ", "))
	}
	w.Header().Set("Content-Length", strconv.FormatInt(a.Size, 10))
	if r.Method == http.MethodHead {
		return nil
	}
	all := io.MultiReader(bytes.NewReader(start), stored)
	stream(w, io.LimitReader(all, a.Size-1), a.Size)
	last, err := io.ReadAll(io.LimitReader(all, 2))
	if err != nil || int64(len(last)) != min(a.Size, 1) {
		panic(http.ErrAbortHandler)
	}
	_, _ = w.Write(last) // the client may have gone
	return nil
}

// object sends stored bytes unchecked, for a client that audits them.
func object(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
	d, err := artifact.ParseDigest(r.PathValue("digest"))
	if err != nil {
		return apierr.Invalid("an object is named by the 64 hex digits of its digest; for an id use %sID", contentPath)
	}
	offset, err := number(r, "offset", 0)
	if err != nil {
		return err
	}
	stored, err := upkeep.OpenObject(r.Context(), handle(l), d)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return apierr.New(ledger.Failed, wire.Unreadable, "the server cannot open the object %s: %v", d, cause.Err)
	}
	if err != nil {
		return err
	}
	defer stored.Close()
	if err := skip(stored, int64(min(offset, 1<<62))); err != nil {
		return err
	}
	attach(w, d.String())
	stream(w, stored, downloadBuffer/4)
	return nil
}

func skip(r io.Reader, n int64) (err error) {
	if seeker, ok := r.(io.Seeker); ok {
		_, err = seeker.Seek(n, io.SeekStart)
	} else {
		_, err = io.Copy(io.Discard, io.LimitReader(r, n))
	}
	return err
}

func tip(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
	pinned, err := handle(l).Pin(r.Context())
	if err != nil {
		return err
	}
	answer := wire.Tip{Head: pinned.Head, RolledBack: pinned.RolledBack, Torn: pinned.Torn, Now: pinned.Now.UTC(), Acknowledged: pinned.Acknowledged}
	if pinned.Damage != nil {
		answer.Damage = pinned.Damage.Error()
	}
	return reply(w, http.StatusOK, answer)
}

func blocks(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
	from, badFrom := number(r, "from", 1)
	through, badThrough := number(r, "through", storage.End)
	offset, badOffset := number(r, "offset", 0)
	if err := cmp.Or(badFrom, badThrough, badOffset); err != nil {
		return err
	}
	attach(w, "chain")
	send := func(frame wire.Frame, data []byte) bool {
		line, err := encode(frame)
		if err == nil {
			_, err = w.Write(append(line, '\n'))
		}
		if err == nil {
			_, err = w.Write(data)
		}
		return err == nil
	}
	last := wire.Frame{End: true}
	for block, err := range handle(l).Read(r.Context(), from, through) {
		if err != nil {
			failure := toWire(err)
			last = wire.Frame{Error: &failure}
			break
		}
		had := min(offset, uint64(len(block.Data)))
		offset -= had
		line, data := block.Line+bytes.Count(block.Data[:had], []byte("\n")), block.Data[had:]
		if len(data) > 0 && !send(wire.Frame{Source: block.Source, Line: line, Size: len(data)}, data) {
			return nil
		}
	}
	send(last, nil)
	return nil
}

func number(r *http.Request, name string, otherwise uint64) (uint64, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, apierr.Invalid("%s must be a whole number, not %.40q", name, text)
	}
	return n, nil
}
