package op

import (
	"context"
	"iter"
	"reflect"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/internal/text/bounded"
)

// An Access is the right that an operation takes.
type Access string

// The rights, each of which includes those before it.
const (
	ReadAccess  Access = "read"
	WriteAccess Access = "write"
	AdminAccess Access = "admin"
)

// WorkerAccess is a role beside those. It runs only the operations that are marked for it, on part of the ledger.
const WorkerAccess Access = "worker"

// An Operation describes one thing that a ledger does, for front ends that serve them all.
type Operation struct {
	Name           string
	Summary        string
	Access         Access
	Request, Reply reflect.Type
	// Blocks marks a read that waits for something to happen.
	Blocks bool
	// ForWorkers marks one that a key with the role worker may run.
	ForWorkers bool

	callJSON func(context.Context, *Handle, []byte, iter.Seq2[File, error]) (any, error)
}

// CallJSON runs an operation on a request in JSON. Its files may follow in a stream, and each is then
// read to its end before the next is asked for; the request gives only their names.
func CallJSON(ctx context.Context, l *Handle, o Operation, request []byte, files iter.Seq2[File, error]) (any, error) {
	return o.callJSON(ctx, l, request, files)
}

// An Def is declared once, and has either Read, or Plan and Reply, or Direct.
type Def[Request, Reply any] struct {
	Name, Summary string
	Access        Access
	// ForWorkers opens the operation to the role worker. It must then tell nothing that its view hides, in
	// its reply or by refusing. The lookups and views of package records see to that.
	ForWorkers bool

	// Prepare fills in what the caller left to defaults, before any lock is taken. Running it on its
	// own result changes nothing.
	Prepare func(context.Context, *Handle, *Request) error

	Read func(Reading, Request) (Reply, error)
	Slow bool // the read may take long, so it gets a snapshot of its own

	// Precheck can refuse a request before its large files are taken in. plan still has to.
	Precheck func(*rules.View, Request) error
	// Plan emits the events. It and reply are bound by what engine.Write says.
	Plan func(Writing, Request) error
	// Reply builds the answer from the change's events, which on a retry are the first try's.
	Reply func(*rules.View, Request, []rules.Event) (Reply, error)
	// Refusal gives the error for a reply whose work was kept but not accepted.
	Refusal func(Reply) error
	// Finishes marks a plan that is safe to repeat and has steps after its commit. A retry, which is
	// answered from the chain, runs it once more, since a crash may have cut those steps short.
	Finishes bool

	// KeepsFormat marks a write that does not upgrade a ledger of an older format.
	KeepsFormat bool

	// Blocks marks a Direct read that waits for something to happen, through [Handle.Until].
	Blocks bool
	// Direct needs no one view of the state, as the operations on keys do not. It must be safe to repeat.
	Direct func(context.Context, *Handle, Request) (Reply, error)
}

// Listed returns the operation as front ends see it.
func (d *Def[Request, Reply]) Listed() Operation {
	return Operation{d.Name, d.Summary, d.Access, reflect.TypeFor[Request](), reflect.TypeFor[Reply](), d.Blocks, d.ForWorkers, d.callJSON}
}

var requestLimits = bounded.JSON{Items: 2_000_000, Objects: 500_000, Members: 4_000_000}

func (d *Def[Request, Reply]) callJSON(ctx context.Context, l *Handle, encoded []byte, files iter.Seq2[File, error]) (any, error) {
	if err := l.permit(d.Name, d.Access, d.ForWorkers); err != nil {
		return nil, AsError(err)
	}
	if err := requestLimits.Check(encoded); err != nil {
		return nil, apierr.New(apierr.BadInput, "too-large", "the request's JSON %v; send less at a time", err)
	}
	var request Request
	if err := apijson.Unmarshal(encoded, &request); err != nil {
		return nil, AsError(rules.Invalid("the request for %s is malformed: %v", d.Name, err))
	}
	if files != nil {
		staged, err := d.receive(ctx, l, &request, files)
		defer discard(staged)
		if err != nil {
			return nil, AsError(err)
		}
	}
	reply, err := d.Call(ctx, l, request)
	if err != nil && reflect.ValueOf(&reply).Elem().IsZero() {
		return nil, err
	}
	return reply, err
}

// Call runs the operation, if the handle's key allows it.
func (d *Def[Request, Reply]) Call(ctx context.Context, l *Handle, request Request) (reply Reply, err error) {
	if err = l.permit(d.Name, d.Access, d.ForWorkers); err == nil && d.Prepare != nil {
		err = d.Prepare(ctx, l, &request)
	}
	if err == nil && l.options.Private && l.holder == nil {
		err = keepPrivate(d.Name, &request)
	}
	switch {
	case err != nil:
	case l.traits.Served:
		reply, err = d.runRemote(ctx, l, request)
		return reply, AsError(err)
	case d.Direct != nil:
		reply, err = d.Direct(ctx, l, request)
	case d.Read != nil:
		reply, err = d.runRead(ctx, l, request)
	default:
		reply, err = d.runWrite(ctx, l, request)
	}
	if err != nil {
		var none Reply
		return none, AsError(err)
	}
	if d.Refusal != nil {
		err = d.Refusal(reply)
	}
	return reply, AsError(err)
}
