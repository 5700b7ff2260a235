package ledger

import (
	"context"
	"slices"

	"github.com/record/record/internal/ops"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/text/apierr"
)

// A Ledger is a handle on a ledger, and an actor to write as.
type Ledger op.Handle

func (l *Ledger) handle() *op.Handle { return (*op.Handle)(l) }

// Open opens the ledger in a folder or at a URL. See [Find] for the one that the record command
// would use.
func Open(ctx context.Context, location string, options Options) (*Ledger, error) {
	l, err := op.Open(ctx, location, options)
	return (*Ledger)(l), err
}

// Init makes a ledger in a folder that is new or empty, or in a PostgreSQL database, and opens it.
// If there is a ledger already, as there is behind any server, the error's code is "exists".
func Init(ctx context.Context, location string, settings Settings, options Options) (*Ledger, error) {
	l, err := op.Init(ctx, location, settings, options)
	return (*Ledger)(l), err
}

// Find returns the ledger that serves the folder dir: the one named by RECORD_LEDGER, else the
// nearest .record upwards within the repository, else record in git's common directory.
func Find(dir string) (string, error) { return op.Find(dir) }

// Location returns where the ledger is, fit to be shown: a URL has no password in it.
func (l *Ledger) Location() string { return l.handle().Location() }

// Actor returns the name that this handle writes under.
func (l *Ledger) Actor() string { return l.handle().Actor() }

// As returns a handle that writes as another actor. It shares l's resources, and closing either
// closes both.
func (l *Ledger) As(actor string) *Ledger { return (*Ledger)(l.handle().As(actor)) }

// Once returns a handle for one write that is safe to retry. The same actor, request id and request
// get the first answer again; another request under that id is refused. An empty id asks for none
// of this.
func (l *Ledger) Once(requestID string) *Ledger { return (*Ledger)(l.handle().Once(requestID)) }

// Close waits for writes that have begun, and frees the handle's resources.
func (l *Ledger) Close() error { return l.handle().Close() }

// Operations lists the operations by name.
func Operations() []Operation { return slices.Clone(ops.All()) }

// Call runs an operation by name on a request in JSON, in which a duration is a text such as "15m".
// It returns a value of the operation's reply type. Beside an error that value is nil, unless the
// ledger kept the work that it refused.
func (l *Ledger) Call(ctx context.Context, name string, request []byte) (any, error) {
	return ops.Call(ctx, l.handle(), name, request, nil)
}

// Code returns the code of the [*Error] in err, or "" if there is none.
func Code(err error) string { return apierr.Code(err) }
