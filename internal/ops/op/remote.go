package op

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/httpclient"
	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/apijson"
)

func openServer(ctx context.Context, url string, options Options) (*Handle, error) {
	secret := strings.TrimSpace(cmp.Or(options.Key, os.Getenv("RECORD_KEY")))
	if secret != "" && !LooksLikeKey(secret) {
		return nil, Unauthorized("what RECORD_KEY holds is no key; it must be the one word, starting with rk_, that record key add printed")
	}
	c, err := httpclient.New(httpclient.Config{URL: url, Key: secret, CAFile: os.Getenv("RECORD_CA"), Patience: options.LockWait, Fail: fromWire})
	if err != nil {
		return nil, err
	}
	l := &Handle{shared: share(c, options), actor: named("")}
	l.client = c
	k, err := OwnKey.Call(ctx, l, struct{}{})
	if err != nil {
		return nil, cmp.Or(err, c.Close())
	}
	l.options.Actor = actorUnder(k, options)
	return l.As(l.options.Actor), nil
}

// actorUnder lets the key decide in place of the surroundings. A name that the caller chose stays,
// for the server to refuse if it is someone else's.
func actorUnder(k Key, options Options) string {
	if k.speaksFor(options.Actor) || options.Actor != DefaultActor(options.Dir) {
		return options.Actor
	}
	if os.Getenv("RECORD_ACTOR") != "" {
		options.Notify("acting as " + k.Actor + ", whose key this is, and not as " + options.Actor + ", whom RECORD_ACTOR names")
	}
	return inWorktree(k.Actor, options.Dir)
}

func fromWire(e wire.Error, cause error) error {
	for _, f := range failures {
		if cause == nil && f.code == e.Code {
			cause = f.cause
		}
	}
	class := apierr.Class(e.Class)
	if !slices.Contains([]apierr.Class{apierr.BadInput, apierr.Unavailable, apierr.Refused}, class) {
		class = apierr.Failed
	}
	return apierr.Caused(cause, class, e.Code, e.Message)
}

// runRemote returns a reply beside an error if the ledger kept the work that it refused.
func (d *Def[Request, Reply]) runRemote(ctx context.Context, l *Handle, request Request) (reply Reply, err error) {
	call := httpclient.Call{Operation: d.Name, Actor: l.Actor()}
	send := l.client.Call
	if d.Read == nil && d.Access != ReadAccess {
		call.RequestID, send = cmp.Or(l.requestID, rand.Text()), l.callToWrite
	}
	if field, ok := fileFieldOf(&request); ok {
		var names []File
		if call.Files, names, err = detachFiles(ctx, field.get()); err != nil {
			return reply, err
		}
		field.set(names)
	}
	if call.Request, err = apijson.Marshal(request); err != nil {
		return reply, rules.Invalid("the text cannot be recorded: %v", err)
	}
	encoded, err := send(ctx, call)
	if encoded == nil {
		return reply, err
	}
	if unreadable := apijson.UnmarshalReply(encoded, &reply); unreadable != nil {
		var none Reply
		return none, cmp.Or[error](err, &apierr.Error{Class: apierr.Failed, Code: "needs-upgrade", Message: l.Location() + " ran " + d.Name +
			", but this release of record cannot read its answer: " + unreadable.Error()})
	}
	return reply, err
}

// detachFiles leaves only the names in a request. The bytes travel after it.
func detachFiles(ctx context.Context, files []File) (sources []httpclient.Source, names []File, err error) {
	if len(files) > MaxFiles {
		return nil, nil, tooManyFiles(len(files))
	}
	for _, f := range files {
		source := httpclient.Source{Reader: f.Reader}
		if f.Reader == nil && f.Path == "" {
			source.Reader = strings.NewReader(f.Text)
		} else if f.Reader == nil {
			source.Open = func() (io.ReadCloser, error) { return f.open(ctx) }
		}
		if f.Ref != nil {
			source = httpclient.Source{Reader: strings.NewReader("")}
		}
		f.Name, f.Text = strings.ToValidUTF8(f.Name, "\uFFFD"), ""
		sources, names = append(sources, source), append(names, f)
	}
	return sources, names, nil
}
