package ledger

import (
	"context"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/text/apijson"
)

// slowReads bounds the snapshots that the holders of keys keep open at once.
var slowReads = make(chan struct{}, 4)

// reading is what a read operation has at hand. It must not call the ledger's other operations.
type reading struct {
	*rules.View
	ctx    context.Context
	ledger *Ledger
}

// writing is what a write operation has at hand.
type writing struct {
	*engine.Change
	staged []storage.Staged // one for each of the request's files
	store  storage.Store    // only for steps given to Then
	holder *keyHolder
}

func (op *operation[Request, Reply]) runRead(ctx context.Context, l *Ledger, request Request) (reply Reply, err error) {
	read := l.engine.Read
	if op.slow && l.holder != nil {
		select {
		case slowReads <- struct{}{}:
			defer func() { <-slowReads }()
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
	if op.slow {
		read = l.engine.ReadApart
	}
	err = read(ctx, func(v *rules.View) (err error) {
		reply, err = op.read(reading{View: v, ctx: ctx, ledger: l}, request)
		return err
	})
	return reply, err
}

func (op *operation[Request, Reply]) runPrecheck(ctx context.Context, l *Ledger, request Request) error {
	if op.precheck == nil {
		return nil
	}
	return l.engine.Read(ctx, func(v *rules.View) error { return op.precheck(v, request) })
}

func (op *operation[Request, Reply]) runWrite(ctx context.Context, l *Ledger, request Request) (reply Reply, err error) {
	var files []File
	if carrier, ok := any(request).(fileCarrier); ok {
		files = carrier.files()
	}
	if mayBeLarge(files) {
		if err := op.runPrecheck(ctx, l, request); err != nil {
			return reply, err
		}
	}
	staged, err := l.stage(ctx, files)
	if err != nil {
		return reply, err
	}
	defer discard(staged)

	finished := !op.finishes
	write := engine.Write{
		Actor: l.actorOf(op.name),
		Plan: func(c *engine.Change) error {
			if !finished {
				c.Then(func(context.Context) error { finished = true; return nil })
			}
			return op.plan(writing{c, staged, l.store, l.holder}, request)
		},
		Reply: func(v *rules.View, events []rules.Event) (err error) {
			reply, err = op.reply(v, request, events)
			return err
		},
	}
	if l.requestID != "" {
		if write.Request, err = identify(l.requestID, op.name, request, staged); err != nil {
			return reply, err
		}
	}
	if err = l.engine.Write(ctx, write); err == nil && !finished {
		write.Request = chain.Request{}
		err = l.engine.Write(ctx, write)
	}
	return reply, err
}

func identify(id, operation string, request any, staged []storage.Staged) (chain.Request, error) {
	parts := []any{operation, request}
	for _, object := range staged {
		parts = append(parts, object.Content().Digest)
	}
	encoded, err := apijson.Marshal(parts)
	if err != nil {
		return chain.Request{}, rules.Invalid("the text cannot be recorded: %v", err)
	}
	return chain.Request{ID: id, Digest: chain.Sum(encoded)}, nil
}

// last returns the last of the events whose body is a B, and that body.
func last[B rules.Body](events []rules.Event) (event rules.Event, body B) {
	for _, e := range events {
		if b, ok := e.Content.(B); ok {
			event, body = e, b
		}
	}
	return event, body
}
