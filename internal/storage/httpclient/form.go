package httpclient

import (
	"bufio"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"os"
	"sync"

	"github.com/record/record/internal/storage/wire"
)

const sendBuffer = 256 << 10

// A Source is one file's bytes, from Reader or else from what Open returns.
type Source struct {
	Reader io.Reader
	Open   func() (io.ReadCloser, error)
}

// A form is a request and its files, and can be sent any number of times. What comes from a source
// that cannot be rewound, such as a pipe, is also written to a temporary file as it is sent.
type form struct {
	request []byte
	parts   []part

	mu      sync.Mutex // guards spool and closed, as a pass may outlast its call
	spool   *os.File
	closed  bool
	spooled int64
	fresh   bool // this pass has spooled something
}

type part struct {
	Source
	started bool
	// from is where a source that can seek began. Any other has size bytes at from in the spool.
	from, size int64
	seeks      bool
	opened     io.Closer
}

func newForm(request []byte, sources []Source) *form {
	f := &form{request: request, parts: make([]part, len(sources))}
	for i, source := range sources {
		f.parts[i].Source = source
	}
	return f
}

// A pass is one sending of a form.
type pass struct {
	body        *io.PipeReader
	contentType string
	done        chan struct{}
	err         error // of a source
	progressed  bool
}

func (f *form) start() *pass {
	body, pipe := io.Pipe()
	buffer := bufio.NewWriterSize(pipe, sendBuffer)
	w := multipart.NewWriter(buffer)
	p := &pass{body: body, contentType: w.FormDataContentType(), done: make(chan struct{})}
	go func() {
		defer close(p.done)
		f.fresh = false
		err := f.write(w)
		if err == nil {
			err = buffer.Flush()
		}
		// The form then lacks its end, so the server records nothing.
		_ = pipe.CloseWithError(err)
		if p.progressed = f.fresh; !errors.Is(err, io.ErrClosedPipe) {
			p.err = err
		}
	}()
	return p
}

// wait returns the error of a source, if that is what ended the pass.
func (p *pass) wait(ctx context.Context) error {
	_ = p.body.Close()
	select {
	case <-p.done:
		return p.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (f *form) write(w *multipart.Writer) error {
	if err := w.WriteField(wire.RequestPart, string(f.request)); err != nil {
		return err
	}
	for i := range f.parts {
		to, err := w.CreateFormField("file")
		if err == nil {
			err = f.copy(to, &f.parts[i])
		}
		if err != nil {
			return err
		}
	}
	return w.Close()
}

func (f *form) copy(to io.Writer, p *part) error {
	r := p.Reader
	if r == nil {
		opened, err := p.Open()
		if err != nil {
			return err
		}
		if r = opened; offsetOf(r) >= 0 {
			defer opened.Close()
			_, err := io.Copy(to, r)
			return err
		}
		// A named pipe gives its bytes only once.
		f.mu.Lock()
		p.Reader, p.opened = r, opened
		f.mu.Unlock()
	}
	if !p.started {
		p.started, p.from = true, offsetOf(r)
		if p.seeks = p.from >= 0; !p.seeks {
			p.from = f.spooled
		}
	}
	if p.seeks {
		if _, err := r.(io.Seeker).Seek(p.from, io.SeekStart); err != nil {
			return err
		}
		_, err := io.Copy(to, r)
		return err
	}
	if _, err := io.Copy(to, io.NewSectionReader(f.spool, p.from, p.size)); err != nil {
		return err
	}
	_, err := io.Copy(to, io.TeeReader(r, spooler{f, p}))
	if err == nil {
		p.Reader = ended{}
	}
	return err
}

// offsetOf returns where r stands, or -1 if it cannot be read again from there.
func offsetOf(r io.Reader) int64 {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
			return -1
		}
	}
	if seeker, ok := r.(io.Seeker); ok {
		if at, err := seeker.Seek(0, io.SeekCurrent); err == nil {
			return at
		}
	}
	return -1
}

// ended stands in for a source that was read to its end. A terminal would wait for more.
type ended struct{}

func (ended) Read([]byte) (int, error) { return 0, io.EOF }

type spooler struct {
	*form
	part *part
}

func (s spooler) Write(data []byte) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0, io.ErrClosedPipe
	}
	if s.spool == nil {
		if s.spool, err = os.CreateTemp("", "record-upload-"); err != nil {
			return 0, err
		}
		// Where an open file can lose its name, not even a killed process leaves it behind.
		_ = os.Remove(s.spool.Name())
	}
	n, err = s.spool.Write(data)
	s.spooled, s.part.size, s.fresh = s.spooled+int64(n), s.part.size+int64(n), true
	return n, err
}

func (f *form) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed = true; f.spool != nil {
		_ = f.spool.Close()
		_ = os.Remove(f.spool.Name())
	}
	for i := range f.parts {
		if opened := f.parts[i].opened; opened != nil {
			_ = opened.Close()
		}
	}
}
