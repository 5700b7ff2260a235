package capture

import (
	"context"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/record/record/internal/workspace"
)

// findRedirections notes the files that the shell made the command's stdin and stdout.
func (r *run) findRedirections(ctx context.Context) error {
	if _, regular := regularFile(r.In); regular && offsetOf(r.In) == 0 {
		if r.Stdin = r.placeOfStream(r.In, r.snapshot); r.Stdin == "" {
			// It may be ignored, or outside the workspace.
			var places []string
			for _, pattern := range r.Inputs() {
				found, _ := r.Space.Expand(ctx, pattern) // a bad input is reported when it is read
				places = append(places, found.Places...)
			}
			if path, ok := r.Space.PathOf(locationOf(r.In)); ok {
				places = append(places, path)
			}
			declared, err := r.Space.Stamps(ctx, places)
			if err != nil {
				return err
			}
			r.Stdin = r.placeOfStream(r.In, declared)
		}
	}
	isOutput := workspace.CoveredBy(r.Writes)
	if _, regular := regularFile(r.Err); regular {
		if place := r.placeOfStream(r.Err, r.before); place != "" && isOutput(place) {
			r.Stderr, r.result.Quiet, r.Warn = place, true, func(string, ...any) {}
		}
	}
	info, regular := regularFile(r.Out)
	if !regular {
		return nil
	}
	// An undeclared stdout may be the log of a whole script, unless it is the traced command's alone.
	if place := r.placeOfStream(r.Out, r.before); place != "" && isOutput(place) {
		r.Stdout = place
	} else if place := r.placeOfStream(r.Out, r.snapshot); r.Trace && !r.isStream(place, r.Err) && (info.Size() == 0 || appends(r.Out)) {
		r.Stdout = place
	}
	r.Append = r.Stdout != "" && (info.Size() > 0 || appends(r.Out))
	return nil
}

func regularFile(stream *os.File) (os.FileInfo, bool) {
	info, err := stream.Stat()
	return info, err == nil && info.Mode().IsRegular()
}

func offsetOf(stream *os.File) int64 {
	offset, _ := stream.Seek(0, io.SeekCurrent)
	return offset
}

func (r *run) placeOfStream(stream *os.File, among workspace.Stamps) string {
	info, _ := regularFile(stream)
	alike := maps.Clone(among)
	maps.DeleteFunc(alike, func(_ string, stamp workspace.Stamp) bool {
		return stamp.Size != info.Size() || stamp.Modified != info.ModTime().UnixNano()
	})
	for _, place := range slices.Sorted(maps.Keys(alike)) {
		if r.isStream(place, stream) {
			return place
		}
	}
	return ""
}

func (r *run) isStream(place string, stream *os.File) bool {
	open, regular := regularFile(stream)
	if !regular {
		return false
	}
	info, err := os.Stat(r.Space.FileOf(place))
	return err == nil && os.SameFile(info, open)
}

// A stdinWatch tells whether a command read its stdin, without getting between the two. Agents and CI
// give every command a pipe that nobody writes to, so being a pipe says nothing.
type stdinWatch struct {
	stream *os.File
	offset int64
	pipe   pipeState
}

type pipeState struct {
	waiting int  // bytes
	closed  bool // by its writers
}

func watchStdin(stream *os.File) stdinWatch {
	w := stdinWatch{stream: stream}
	if _, regular := regularFile(stream); regular {
		w.offset = offsetOf(stream)
	} else if info, err := stream.Stat(); err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 {
		w.pipe = peek(stream)
	}
	return w
}

func (before stdinWatch) wasRead() bool {
	now := watchStdin(before.stream)
	drained := now.pipe.waiting == 0 && now.pipe.closed && !before.pipe.closed
	return now.offset != before.offset || now.pipe.waiting < before.pipe.waiting || drained
}
