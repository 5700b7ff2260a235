package op

import (
	"context"
	"os"
	"path/filepath"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/httpclient"
	"github.com/record/record/internal/storage/lasthead"
	"github.com/record/record/internal/storage/signkey"
	"github.com/record/record/internal/storage/userconfig"
	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/internal/text/address"
)

// share readies a place for its handles, under the guard of the user's memory of it.
func share(place storage.Place, options Options) *shared {
	s := &shared{options: options, place: place, traits: place.Traits(), lastHead: lasthead.New("", "")}
	if s.traits.Recall == nil {
		s.lastHead = lasthead.MemoryOf(address.Public(s.traits.Address), s.traits)
		s.place = lasthead.Guard(place, s.lastHead)
	}
	return s
}

// LastHead returns the user's memory of the last write to this place.
func (l *Handle) LastHead() *lasthead.Memory { return l.lastHead }

// AuditDir returns the folder for the user's last clean audit of this place, or "" if there is no cache folder.
func (l *Handle) AuditDir() string {
	cache, err := userconfig.Cache()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "audits", userconfig.NameOf(l.Location()))
}

// CheckNote refuses a client's write to a ledger that has lost the event in the client's note.
func (l *Handle) CheckNote(ctx context.Context, text string) error {
	if text == "" {
		return nil
	}
	note := lasthead.ParseNote(text)
	if note == (lasthead.Note{}) {
		return AsError(rules.Invalid("the header %s must be as an earlier answer gave it", wire.HeadHeader))
	}
	tip, err := l.place.Pin(ctx)
	if err != nil || tip.Damage != nil {
		return AsError(err) // the write meets the damage itself
	}
	standing, err := note.In(ctx, l.place, tip.Head)
	if standing == lasthead.Lost && !l.place.Rewound(ctx) {
		err = note.Loss("your machine")
	}
	return AsError(err)
}

// callToWrite has the server check the note and send the next, so that neither costs a request.
func (l *Handle) callToWrite(ctx context.Context, call httpclient.Call) ([]byte, error) {
	note, due := l.lastHead.Due()
	call.Head = note.String()
	call.Answered = func(head string) {
		if next := lasthead.ParseNote(head); next != (lasthead.Note{}) {
			if due {
				l.lastHead.Confirm(next.Ledger)
			}
			l.lastHead.Wrote(next)
		}
	}
	return l.client.Call(ctx, call)
}

// ForgetIfEmpty is for a place that was just laid out for another ledger than it last had. What the user knows of
// the earlier one would be held against the new one.
func (l *Handle) ForgetIfEmpty(ctx context.Context) error {
	root := signkey.RootMemoryOf(l.Location())
	l.lastHead.Doubt()
	note, _ := l.lastHead.Due()
	audited, _ := os.Stat(l.AuditDir())
	if root.Recall() == "" && note == (lasthead.Note{}) && audited == nil {
		return nil
	}
	if tip, err := l.place.Pin(ctx); err != nil || tip.Head.Seq > 0 || tip.Damage != nil {
		return err
	}
	_, _ = l.lastHead.Forget(), os.RemoveAll(l.AuditDir()) // what cannot be removed must not stop a new ledger
	if root.Recall() == "" {
		return nil
	}
	return root.Forget()
}
