package ledger

import (
	"context"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/text/apijson"
)

// An Access is the right that an operation takes.
type Access string

// The rights, each of which includes those before it.
const (
	ReadAccess  Access = "read"
	WriteAccess Access = "write"
	AdminAccess Access = "admin"
)

// An Operation describes one thing that a ledger does, for front ends that serve them all.
type Operation struct {
	Name           string
	Summary        string
	Access         Access
	Request, Reply reflect.Type

	callJSON func(context.Context, *Ledger, []byte, iter.Seq2[File, error]) (any, error)
}

var operations = map[string]Operation{}

// Operations lists the operations by name.
func Operations() []Operation {
	return slices.SortedFunc(maps.Values(operations), func(a, b Operation) int { return strings.Compare(a.Name, b.Name) })
}

// Call runs an operation by name on a request in JSON, in which a duration is a text such as "15m".
// It returns a value of the operation's reply type. Beside an error that value is nil, unless the
// ledger kept the work that it refused.
func (l *Ledger) Call(ctx context.Context, name string, request []byte) (any, error) {
	return l.CallWithFiles(ctx, name, request, nil)
}

// CallWithFiles is Call for a request whose files follow it in a stream. Each is read to its end
// before the next is asked for. If the request lists files, it gives only their names.
func (l *Ledger) CallWithFiles(ctx context.Context, name string, request []byte, files iter.Seq2[File, error]) (any, error) {
	op, ok := operations[name]
	if !ok {
		return nil, asError(rules.NotFound("operation", name))
	}
	return op.callJSON(ctx, l, request, files)
}

// An operation is declared once, and has either read, or plan and reply, or beside.
type operation[Request, Reply any] struct {
	name, summary string
	access        Access

	// prepare fills in what the caller left to defaults, before any lock is taken. Running it on its
	// own result changes nothing.
	prepare func(context.Context, *Ledger, *Request) error

	read func(reading, Request) (Reply, error)
	slow bool // the read may take long, so it gets a snapshot of its own

	// precheck can refuse a request before its large files are taken in. plan still has to.
	precheck func(*rules.View, Request) error
	// plan emits the events. It and reply are bound by what engine.Write says.
	plan func(writing, Request) error
	// reply builds the answer from the change's events, which on a retry are the first try's.
	reply func(*rules.View, Request, []rules.Event) (Reply, error)
	// refusal gives the error for a reply whose work was kept but not accepted.
	refusal func(Reply) error
	// finishes marks a plan that is safe to repeat and has steps after its commit. A retry, which is
	// answered from the chain, runs it once more, since a crash may have cut those steps short.
	finishes bool

	// beside works on what is kept beside the chain. It must be safe to repeat.
	beside func(context.Context, *Ledger, Request) (Reply, error)
}

func declare[Request, Reply any](op operation[Request, Reply]) *operation[Request, Reply] {
	if _, taken := operations[op.name]; taken {
		panic("ledger: two operations are named " + op.name)
	}
	operations[op.name] = Operation{
		Name: op.name, Summary: op.summary, Access: op.access,
		Request: reflect.TypeFor[Request](), Reply: reflect.TypeFor[Reply](),
		callJSON: op.callJSON,
	}
	return &op
}

func (op *operation[Request, Reply]) callJSON(ctx context.Context, l *Ledger, encoded []byte, files iter.Seq2[File, error]) (any, error) {
	if err := l.permit(op.name, op.access); err != nil {
		return nil, asError(err)
	}
	var request Request
	if err := apijson.Unmarshal(encoded, &request); err != nil {
		return nil, asError(rules.Invalid("the request for %s is malformed: %v", op.name, err))
	}
	if files != nil {
		staged, err := op.receive(ctx, l, &request, files)
		defer discard(staged)
		if err != nil {
			return nil, asError(err)
		}
	}
	reply, err := op.call(ctx, l, request)
	if err != nil && reflect.ValueOf(&reply).Elem().IsZero() {
		return nil, err
	}
	return reply, err
}

func (op *operation[Request, Reply]) call(ctx context.Context, l *Ledger, request Request) (reply Reply, err error) {
	if err = l.permit(op.name, op.access); err == nil && op.prepare != nil {
		err = op.prepare(ctx, l, &request)
	}
	switch {
	case err != nil:
	case l.remote != nil:
		reply, err = op.runRemote(ctx, l, request)
		return reply, asError(err)
	case op.beside != nil:
		reply, err = op.beside(ctx, l, request)
	case op.read != nil:
		reply, err = op.runRead(ctx, l, request)
	default:
		reply, err = op.runWrite(ctx, l, request)
	}
	if err != nil {
		var none Reply
		return none, asError(err)
	}
	if op.refusal != nil {
		err = op.refusal(reply)
	}
	return reply, asError(err)
}
