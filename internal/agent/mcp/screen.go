package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/bounded"
	"github.com/record/record/ledger"
)

const (
	maxMessage = 16 << 20
	maxOutline = 64 << 10
)

var messageLimits = bounded.JSON{Items: 100_000, Members: 100_000}

// screened returns a transport on which a line that is too long, or is no message, gets an error. The
// SDK would end the session at either.
func screened(in io.Reader, out io.Writer) sdk.Transport {
	replies := &lockedWriter{out: out}
	passed, pass := io.Pipe()
	go func() { _ = pass.CloseWithError(screen(bufio.NewReaderSize(in, 64<<10), pass, replies)) }()
	return &sdk.IOTransport{Reader: passed, Writer: replies, MaxLineLength: -1}
}

func screen(in *bufio.Reader, pass, replies io.Writer) error {
	for {
		line, whole, err := readMessage(in)
		var failed error
		if whole && messageLimits.Check(line) != nil {
			var crowded outline
			crowded.add(line)
			line, whole = crowded.text, false
		}
		if len(bytes.TrimSpace(line)) > 0 || !whole {
			if refusal, refused := refuse(line, whole); !refused {
				_, failed = pass.Write(line)
			} else if refusal != nil {
				_, failed = replies.Write(append(refusal, '\n'))
			}
		}
		if failed != nil {
			return failed
		}
		if err != nil {
			return err
		}
	}
}

// readMessage returns a line, or its outline if it is over the limit.
func readMessage(in *bufio.Reader) (line []byte, whole bool, err error) {
	var long *outline
	for {
		piece, err := in.ReadSlice('\n')
		if long == nil && len(line)+len(piece) > maxMessage {
			long = new(outline)
			long.add(line)
		}
		if long == nil {
			line = append(line, piece...)
		} else {
			long.add(piece)
			line = long.text
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, long == nil, err
		}
	}
}

// An outline is a JSON object with the values inside it emptied. That keeps its id, which may come last.
type outline struct {
	text            []byte
	depth           int
	quoted, escaped bool
}

func (o *outline) add(piece []byte) {
	for _, b := range piece {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.quoted:
			o.quoted, o.escaped = b != '"', b == '\\'
		case b == '"':
			o.quoted = true
		case b == '{' || b == '[':
			o.depth++
		case b == '}' || b == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.text) < maxOutline {
			o.text = append(o.text, b)
		}
	}
}

// refuse reports whether a line must be kept from the SDK, and gives the reply if it asks for one.
func refuse(line []byte, whole bool) (reply []byte, refused bool) {
	valid := jsontext.Value(line).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if _, err := jsonrpc.DecodeMessage(line); whole && valid && err == nil {
		return nil, false
	}
	var head struct {
		ID     jsontext.Value `json:"id"`
		Method string         `json:"method"`
	}
	_ = json.Unmarshal(line, &head) // what cannot be read is answered under the id null
	answer := map[string]any{"jsonrpc": "2.0", "id": nil}
	kind := head.ID.Kind()
	if kind == '"' || kind == '0' {
		answer["id"] = head.ID
	}
	tooLarge := apierr.New(ledger.BadInput, "too-large", "a call may have at most 16 MiB, with 100,000 items and as many members, nested 1,000 deep, so nothing was done; hand in a larger file with the command record submit")
	switch {
	case valid && kind == 0 && head.Method != "":
		return nil, true // a notification is never answered
	case !whole && head.Method == "tools/call":
		refusal := result(textReply, nil, tooLarge)
		answer["result"] = map[string]any{"resultType": "complete", "isError": true, "content": refusal.Content, "structuredContent": refusal.StructuredContent}
	case !whole:
		answer["error"] = map[string]any{"code": jsonrpc.CodeInvalidRequest, "message": tooLarge.Error()}
	case !valid:
		answer["error"] = map[string]any{"code": jsonrpc.CodeParseError, "message": "the line is not JSON"}
	default:
		answer["error"] = map[string]any{"code": jsonrpc.CodeInvalidRequest, "message": "the line is not one JSON-RPC 2.0 message"}
	}
	return encode(answer), true
}

// A lockedWriter keeps the SDK's messages and the screen's apart. Each writes a line at a time.
type lockedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(p)
}

func (*lockedWriter) Close() error { return nil }
