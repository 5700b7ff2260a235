package keys

import (
	"context"
	"slices"
	"strings"

	"github.com/record/record/internal/engine/views/keyed"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/keyring"
)

// The limits of a key that was given none, in requests a second and in bytes.
const (
	defaultRate         = 50_000
	defaultStored       = 16 << 40
	defaultWorkerRate   = 2000
	defaultWorkerStored = 256 << 30
)

// mostKinds keeps an entry small, as it is read for every request.
const mostKinds = 100

// limit puts the request's limits into a new key's entry.
func (req AddKeyRequest) limit(ctx context.Context, l *op.Handle, e *keyring.Entry) error {
	switch narrowed := len(req.Kinds) > 0 || req.Mission != ""; {
	case req.Rate < 0 || req.MaxStored < 0:
		return rules.Invalid("a key's limits on rate and on stored bytes must be above zero")
	case len(req.Kinds) > mostKinds:
		return rules.Invalid("a key may be limited to at most %d kinds, not %d", mostKinds, len(req.Kinds))
	case narrowed && req.Role == op.AdminAccess:
		return rules.Invalid("an admin can make itself another key, so a limit to a kind or a mission would not hold; use the role write or worker")
	case narrowed && req.Role == op.ReadAccess:
		return rules.Invalid("a kind or a mission limits what a key claims and posts, and a read key would still see everything; use the role worker")
	}
	for _, kind := range req.Kinds {
		if err := rules.CheckName("kind", strings.TrimSpace(kind)); err != nil {
			return err
		}
		e.Kinds = append(e.Kinds, strings.ToLower(strings.TrimSpace(kind)))
	}
	slices.Sort(e.Kinds)
	e.Kinds, e.Rate, e.MaxStored = slices.Compact(e.Kinds), req.Rate, req.MaxStored
	if req.Mission == "" {
		return nil
	}
	return l.Engine().Read(ctx, func(v *rules.View) error {
		m, err := records.FindMission(v, req.Mission)
		e.Mission = m.ID
		return err
	})
}

// storedBy returns the bytes that the keys' actors have stored. It gives none if the chain cannot be read,
// so that keys can still be listed and revoked then.
func storedBy(ctx context.Context, l *op.Handle, entries []keyring.Entry) map[string]int64 {
	stored := map[string]int64{}
	_ = l.Engine().Read(ctx, func(v *rules.View) error {
		for _, e := range entries {
			stored[e.Actor] = keyed.StoredBy(v.State, e.Actor)
		}
		return nil
	})
	return stored
}
