package signing

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/witnesses"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/witnessed"
)

// A Witness is a service that this user asks to cosign one ledger's checkpoints.
type Witness struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	Key  string `json:"key"`
	// Size and Time are those of the latest checkpoint that it cosigned.
	Size uint64    `json:"size,omitzero"`
	Time time.Time `json:"time,omitzero"`
}

// An AddedWitness comes with what its operator must register before it will cosign.
type AddedWitness struct {
	Witness
	Origin    string `json:"origin"`
	PublicKey string `json:"public_key"`
}

// AddWitness is described at ledger.Ledger.AddWitness.
func AddWitness(ctx context.Context, l *op.Handle, address, witnessKey string, options SignOptions) (added AddedWitness, err error) {
	defer func() { err = op.AsError(err) }()
	witness, badKey := witnesses.ParseKey(witnessKey)
	address, badURL := cleanURL(address)
	if err := cmp.Or(badURL, badKey, l.RefuseRelease()); err != nil {
		return added, err
	}
	key, err := LoadKey(ctx, l, options.KeyFile)
	if err != nil {
		return added, err
	}
	known, err := witnessed.List(key.Origin)
	if err != nil {
		return added, err
	}
	entry := witnessed.Entry{URL: address, Key: strings.TrimSpace(witnessKey)}
	if err := witnessed.Add(key.Origin, entry); err != nil {
		return added, err
	}
	for _, e := range known {
		if other, _ := chain.ParseWitness(e.Key); other.Same(witness) && e.URL != address {
			err = cmp.Or(err, witnessed.Remove(key.Origin, e)) // it has moved
		}
	}
	return AddedWitness{witnessView(l, key.Origin, entry), key.Origin, key.Public}, err
}

func cleanURL(text string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil || u.ForceQuery || u.RawQuery+u.Fragment != "" {
		return "", rules.Invalid("a witness's URL comes before its key, starts with https:// or http://, and has no user or parameters")
	}
	return strings.TrimSuffix(strings.TrimRight(u.String(), "/"), "/add-checkpoint"), nil
}

func witnessView(l *op.Handle, origin string, e witnessed.Entry) Witness {
	key, _ := chain.ParseWitness(e.Key)
	latest := witnessed.ShelfOf(origin, l.Location()).Latest(func(k witnessed.Kept) bool {
		line, _ := key.Cosigned(k.Text)
		return line != nil
	})
	_, at := key.Cosigned(latest.Text)
	return Witness{Name: key.Name(), URL: e.URL, Key: e.Key, Size: latest.Size, Time: at}
}

// ListWitnesses is described at ledger.Ledger.ListWitnesses.
func ListWitnesses(ctx context.Context, l *op.Handle) (list []Witness, err error) {
	origin, err := Origin(ctx, l)
	if err != nil {
		return nil, op.AsError(err)
	}
	entries, err := witnessed.List(origin)
	for _, e := range entries {
		list = append(list, witnessView(l, origin, e))
	}
	slices.SortStableFunc(list, func(a, b Witness) int { return strings.Compare(a.Name, b.Name) })
	return list, op.AsError(err)
}

// RemoveWitness is described at ledger.Ledger.RemoveWitness.
func RemoveWitness(ctx context.Context, l *op.Handle, name string) (Witness, error) {
	list, err := ListWitnesses(ctx, l)
	if err != nil {
		return Witness{}, err
	}
	name = strings.TrimSpace(name)
	address, _ := cleanURL(name)
	list = slices.DeleteFunc(list, func(w Witness) bool { return w.Name != name && w.Key != name && w.URL != address })
	switch {
	case len(list) == 0:
		return Witness{}, op.AsError(rules.NotFound("witness", name))
	case len(list) > 1:
		return Witness{}, op.AsError(rules.Invalid("several witnesses have that name; give the URL of one"))
	}
	origin, err := Origin(ctx, l)
	if err == nil {
		err = witnessed.Remove(origin, witnessed.Entry{URL: list[0].URL})
	}
	return list[0], op.AsError(err)
}
