package op

import (
	"cmp"
	"context"
	"errors"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/s3"
	"github.com/record/record/internal/text/apierr"
)

// withBucket gives a place the store that it keeps its objects in, if it has one.
func withBucket(ctx context.Context, place storage.Place) (storage.Place, error) {
	note, elsewhere, err := noteOf(ctx, place)
	if err != nil {
		return nil, errors.Join(err, place.Close())
	}
	if !elsewhere {
		return place, nil
	}
	return s3.Behind(place, s3.New(note)), nil
}

func noteOf(ctx context.Context, place storage.Place) (note s3.Note, elsewhere bool, err error) {
	text, err := place.Bucket(ctx)
	if err == nil && text != "" {
		note, err = s3.ParseNote(text)
	}
	return note, text != "", err
}

// LayOutWith is LayOut for a ledger that keeps its objects at an s3:// URL, unless that is "". It makes
// nothing if the bucket cannot be used.
func LayOutWith(ctx context.Context, location, objects string, options Options) (*Handle, error) {
	if objects != "" {
		if err := giveBucket(ctx, location, objects, options); err != nil {
			return nil, AsError(err)
		}
	}
	return LayOut(ctx, location, options)
}

func giveBucket(ctx context.Context, location, objects string, options Options) (err error) {
	address, err := s3.ParseAddress(objects)
	if err != nil {
		return err
	}
	store := s3.New(s3.NewNote(address))
	defer store.Close()
	l, err := Open(ctx, location, options)
	if apierr.Code(err) == "no-ledger" {
		if err = store.Available(ctx, true); err == nil {
			l, err = LayOut(ctx, location, options)
		}
	}
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, l.Close()) }()
	note, elsewhere, err := noteOf(ctx, l.place)
	if err = cmp.Or(l.traits.ReadOnly, err); err != nil {
		return err
	}
	if elsewhere && note.Address == address {
		store.Note = note
		return store.Claim(ctx)
	}
	tip, err := l.place.Pin(ctx)
	if err = cmp.Or(err, tip.Damage); err != nil {
		return err
	}
	if elsewhere || tip.Head.Seq > 0 {
		return rules.Invalid("the ledger in %s keeps its objects in another place, and that cannot change; move it with: record copy FROM TO --move --objects %s", l.Location(), address)
	}
	if err := store.Available(ctx, true); err != nil {
		return err
	}
	// The note comes first, so that the same command can finish after a crash.
	if err := l.place.SetBucket(ctx, store.Text()); err != nil {
		return err
	}
	return store.Claim(ctx)
}
