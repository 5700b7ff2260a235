// Package wire is what the server and its client must agree on, apart from the operations.
package wire

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/chain"
)

// The paths. An operation's is its name after Operations, and an object's its digest after Objects.
const (
	Operations = "/v1/"
	ChainTip   = "/v1/chain/tip"
	ChainLines = "/v1/chain/blocks"
	Objects    = "/v1/objects/"
)

// The headers of a request. Their values are percent-encoded.
const (
	ActorHeader     = "Record-Actor"
	RequestIDHeader = "Idempotency-Key"
)

// VersionHeader marks every answer of the API as such, unlike one from a proxy or a page.
const VersionHeader = "Record-Api"

// HeadHeader names, in the answer to a write, an event that the ledger then had. A write that carries it back
// is refused if the ledger has lost that event.
const HeadHeader = "Record-Head"

// MarksHeader lists the marks of the artifact whose bytes a reply holds, if it has any.
const MarksHeader = "Record-Marks"

// RequestPart names the part of a form that holds the request. It comes before the files.
const RequestPart = "request"

// An Error is a ledger's error.
type Error struct {
	Class   string `json:"class"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// A Failure is the body of every answer but 200.
type Failure struct {
	Error Error          `json:"error"`
	Kept  jsontext.Value `json:"kept,omitzero"` // the reply, if the ledger kept the work that it refused
}

// Unreadable is the code for an object that is there, but that the server cannot open.
const Unreadable = "unreadable-object"

// A Tip is a [storage.Tip].
type Tip struct {
	Head         chain.Head `json:"head"`
	Torn         int64      `json:"torn,omitzero"`
	Damage       string     `json:"damage,omitzero"`
	Now          time.Time  `json:"now"`
	Acknowledged chain.Head `json:"acknowledged,omitzero"`
	RolledBack   bool       `json:"rolled_back,omitzero"`
}

// A Frame is one line of JSON before a block of the chain's bytes, which need not be sound. The last
// frame has End or Error in place of a block.
type Frame struct {
	Source string `json:"source,omitzero"`
	Line   int    `json:"line,omitzero"`
	Size   int    `json:"size,omitzero"`
	End    bool   `json:"end,omitzero"`
	Error  *Error `json:"error,omitzero"`
}
