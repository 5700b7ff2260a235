package app

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	barWidth     = 24
	redrawAfter  = 200 * time.Millisecond
	reportAfter  = 5 * time.Second
	eraseTheLine = "\r\x1b[K"
)

// A progressBar shows a long task on stderr: as a bar on a terminal, and elsewhere as a line every
// few seconds. A task that is soon over shows nothing.
type progressBar struct {
	mu    sync.Mutex
	last  time.Time
	drawn bool
}

func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func (p *progressBar) Update(task string, done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.last.IsZero() {
		p.last = time.Now()
	}
	quiet := time.Since(p.last)
	if quiet < redrawAfter || total <= 0 {
		return
	}
	share := min(float64(done)/float64(total), 1)
	if IsTerminal(os.Stderr) {
		fmt.Fprintf(os.Stderr, "%s%s [%-*s] %3.0f%%", eraseTheLine, task, barWidth, strings.Repeat("#", int(share*barWidth)), 100*share)
		p.last, p.drawn = time.Now(), true
	} else if quiet >= reportAfter {
		fmt.Fprintf(os.Stderr, "%s: %.0f%%\n", task, 100*share)
		p.last = time.Now()
	}
}

func (p *progressBar) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		fmt.Fprint(os.Stderr, eraseTheLine)
		p.drawn = false
	}
}
