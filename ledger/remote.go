package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/httpclient"
	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/internal/workspace/gitdir"
)

func init() {
	backEnds["http"] = backEnd{open: openServer}
	backEnds["https"] = backEnds["http"]
}

// A remote is a ledger behind a server.
type remote struct {
	*httpclient.Client
	secret string
}

func openServer(ctx context.Context, s *shared) error {
	secret := strings.TrimSpace(cmp.Or(s.options.Key, os.Getenv("RECORD_KEY")))
	if secret != "" && !looksLikeKey(secret) {
		return unauthorized("what RECORD_KEY holds is no key; it must be the one word, starting with rk_, that record key add printed")
	}
	c, err := httpclient.New(httpclient.Config{
		URL: s.address, Key: secret, CAFile: os.Getenv("RECORD_CA"), Patience: s.options.LockWait, Fail: fromWire,
	})
	if err != nil {
		return err
	}
	s.remote, s.log, s.store, s.release = &remote{c, secret}, c, c, c.Close
	k, err := ownKey.call(ctx, &Ledger{shared: s}, struct{}{})
	if err != nil {
		_ = c.Close()
		return err
	}
	s.options.Actor = actorUnder(k, s.options)
	return nil
}

// actorUnder lets the key decide in place of the surroundings. A name that the caller chose stays,
// for the server to refuse if it is someone else's.
func actorUnder(k Key, options Options) string {
	if k.speaksFor(options.Actor) || options.Actor != DefaultActor(".") {
		return options.Actor
	}
	if os.Getenv("RECORD_ACTOR") != "" {
		options.Notify("acting as " + k.Actor + ", whose key this is, and not as " + options.Actor + ", whom RECORD_ACTOR names")
	}
	if worktree, ok := gitdir.Find("."); ok && worktree.Linked() != "" {
		return k.Actor + "/" + worktree.Linked()
	}
	return k.Actor
}

func fromWire(e wire.Error, cause error) error {
	for _, f := range failures {
		if cause == nil && f.code == e.Code {
			cause = f.cause
		}
	}
	class := Class(e.Class)
	if !slices.Contains([]Class{BadInput, Unavailable, Refused}, class) {
		class = Failed
	}
	return &Error{Class: class, Code: e.Code, Message: e.Message, cause: cause}
}

// runRemote returns a reply beside an error if the ledger kept the work that it refused.
func (op *operation[Request, Reply]) runRemote(ctx context.Context, l *Ledger, request Request) (reply Reply, err error) {
	call := httpclient.Call{Operation: op.name, Actor: l.actor}
	if op.read == nil && op.access != ReadAccess {
		call.RequestID = cmp.Or(l.requestID, rand.Text())
	}
	if field, ok := fileFieldOf(&request); ok {
		var names []File
		if call.Files, names, err = detachFiles(field.get()); err != nil {
			return reply, err
		}
		field.set(names)
	}
	if call.Request, err = apijson.Marshal(request); err != nil {
		return reply, rules.Invalid("the text cannot be recorded: %v", err)
	}
	encoded, err := l.remote.Call(ctx, call)
	if encoded == nil {
		return reply, err
	}
	if unreadable := apijson.UnmarshalReply(encoded, &reply); unreadable != nil {
		var none Reply
		return none, cmp.Or[error](err, &Error{Class: Failed, Code: "needs-upgrade", Message: l.Location() + " ran " + op.name +
			", but this release of record cannot read its answer: " + unreadable.Error()})
	}
	return reply, err
}

// detachFiles leaves only the names in a request. The bytes travel after it.
func detachFiles(files []File) (sources []httpclient.Source, names []File, err error) {
	if len(files) > MaxFiles {
		return nil, nil, tooManyFiles(len(files))
	}
	for _, f := range files {
		source := httpclient.Source{Reader: f.Reader}
		if f.Reader == nil && f.Path == "" {
			source.Reader = strings.NewReader(f.Text)
		} else if f.Reader == nil {
			source.Open = f.open
		}
		sources, names = append(sources, source), append(names, File{Name: strings.ToValidUTF8(f.Name, "\uFFFD")})
	}
	return sources, names, nil
}
