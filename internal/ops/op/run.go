package op

import (
	"context"
	"errors"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/text/apijson"
)

// slowReads bounds the snapshots that the holders of keys keep open at once. One key may have all but one.
var slowReads = make(chan struct{}, 4)

// Reading is what a read operation has at hand. It must not call the ledger's other operations.
type Reading struct {
	*rules.View
	Ctx    context.Context
	Handle *Handle
	Window Window // if the reply is a list
}

// Writing is what a write operation has at hand.
type Writing struct {
	*engine.Change
	Staged  []storage.Staged // one for each of the request's files
	Objects storage.Store    // only for steps given to Then
	holder  *keyHolder
	blank   map[artifact.Digest]bool
	guard   *guard
}

// IsBlank reports whether the staged bytes with a digest are nothing but white space, and not empty.
func (w Writing) IsBlank(d artifact.Digest) bool { return w.blank[d] }

func (d *Def[Request, Reply]) runRead(ctx context.Context, l *Handle, request Request) (reply Reply, err error) {
	var window Window
	_, lists := any(reply).(anyList)
	if lists {
		if window, err = WindowOf(ctx, d.Name, request); err != nil {
			return reply, err
		}
	}
	// A worker's list may be short, and yet pass over any number of hidden rows.
	if !d.Slow && (!lists || l.Key().Role != WorkerAccess) {
		short := window
		short.most = longList
		if reply, err = d.readOnce(ctx, l, request, short, false); !errors.Is(err, errLong) {
			return reply, err
		}
	}
	return d.readOnce(ctx, l, request, window, true)
}

func (d *Def[Request, Reply]) readOnce(ctx context.Context, l *Handle, request Request, window Window, slow bool) (reply Reply, err error) {
	read := l.engine.Read
	l.Actor() // settling the default takes a read of its own, which cannot start inside this one
	if slow && l.holder != nil {
		own, _ := l.slowByKey.LoadOrStore(l.holder.ID, make(chan struct{}, cap(slowReads)-1))
		for _, slots := range []chan struct{}{own.(chan struct{}), slowReads} {
			select {
			case slots <- struct{}{}:
				defer func() { <-slots }()
			case <-ctx.Done():
				return reply, ctx.Err()
			}
		}
	}
	if slow {
		read = l.engine.ReadApart
	}
	err = read(ctx, func(v *rules.View) (err error) {
		l.signatory.watchRoot(v)
		reply, err = d.Read(Reading{View: l.holder.viewOf(v), Ctx: ctx, Handle: l, Window: window}, request)
		return err
	})
	return reply, err
}

func (d *Def[Request, Reply]) runPrecheck(ctx context.Context, l *Handle, request Request) error {
	if d.Precheck == nil {
		return nil
	}
	return l.engine.Read(ctx, func(v *rules.View) error { return d.Precheck(l.holder.viewOf(v), request) })
}

func (d *Def[Request, Reply]) runWrite(ctx context.Context, l *Handle, request Request) (reply Reply, err error) {
	var files []File
	if carrier, ok := any(request).(fileCarrier); ok {
		files = carrier.Uploads()
	}
	if mayBeLarge(files) {
		if err := d.runPrecheck(ctx, l, request); err != nil {
			return reply, err
		}
	}
	staged, blank, err := l.stage(ctx, files)
	if err != nil {
		return reply, err
	}
	defer discard(staged)

	finished := !d.Finishes
	write := engine.Write{
		Actor: l.actorOf(d.Name), Vouched: l.vouched(), KeepFormat: d.KeepsFormat,
		Plan: func(c *engine.Change) error {
			if err := l.checkEndorsed(&c.View); err != nil {
				return err
			}
			if !finished {
				c.Then(func(context.Context) error { finished = true; return nil })
			}
			c.Sight = l.holder.viewOf(&c.View).Sight
			g := newGuard(l.holder, d.Name, staged)
			if err := d.Plan(Writing{c, staged, l.place, l.holder, blank, g}, request); err != nil || d.Access == AdminAccess {
				return err
			}
			return g.checkRoom(&c.View)
		},
		Reply: func(v *rules.View, events []rules.Event) (err error) {
			reply, err = d.Reply(l.holder.viewOf(v), request, events)
			return err
		},
	}
	if l.requestID != "" {
		if write.Request, err = identify(l.requestID, d.Name, withoutFrom(request), staged); err != nil {
			return reply, err
		}
	}
	if err = l.engine.Write(ctx, write); err == nil && !finished {
		write.Request = chain.Request{}
		err = l.engine.Write(ctx, write)
	}
	if err == nil {
		l.bell.ring()
	}
	return reply, err
}

// withoutFrom leaves out what the files replace, since for a retry that is the first try's record.
func withoutFrom[Request any](request Request) Request {
	if field, ok := fileFieldOf(&request); ok {
		files := slices.Clone(field.get())
		for i := range files {
			files[i].From = ""
		}
		field.set(files)
	}
	return request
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

// Last returns the last of the events whose body is a B, and that body.
func Last[B rules.Body](events []rules.Event) (event rules.Event, body B) {
	for _, e := range events {
		if b, ok := e.Content.(B); ok {
			event, body = e, b
		}
	}
	return event, body
}
