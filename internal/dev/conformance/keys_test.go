package conformance_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/conformance"
	"github.com/record/record/ledger"
)

func keys(t *testing.T, place conformance.Place) {
	one, other, ctx := place.Open(t, "ana"), place.Open(t, "ana"), t.Context()
	req := ledger.AddKeyRequest{Actor: "cy", Role: " Read", Label: `it's "µ" @.keys`, For: time.Hour}
	first, err := one.Once("k1").AddKey(ctx, req)
	check(t, err)
	again, err := other.Once("k1").AddKey(ctx, req)
	if check(t, err); again.Secret != first.Secret || !again.Created.Equal(first.Created) || first.Role != ledger.ReadAccess || first.Label != req.Label {
		t.Errorf("the retry got %+v after %+v", again, first)
	}
	_, err = other.Once("k1").AddKey(ctx, ledger.AddKeyRequest{Actor: "cy", Role: ledger.AdminAccess})
	wantCode(t, err, "request-reused")
	for _, bad := range []ledger.AddKeyRequest{{}, {Actor: "cy", Role: "owner"}, {Actor: "cy", Secret: "rk_short"}, {Actor: "cy", For: -1}, {Actor: "cy", Label: "a\nb"}} {
		_, err = one.AddKey(ctx, bad)
		wantCode(t, err, "invalid")
	}

	second, err := one.AddKey(ctx, ledger.AddKeyRequest{Actor: "cy"})
	check(t, err)
	_, err = other.RevokeKey(ctx, "cy")
	wantCode(t, err, "ambiguous")
	_, err = other.RevokeKey(ctx, "../chain")
	wantCode(t, err, "not-found")
	for _, step := range []struct{ name, id string }{{strings.ToUpper(first.ID), first.ID}, {first.Secret, first.ID}, {"cy", second.ID}} {
		k, err := other.RevokeKey(ctx, step.name)
		if check(t, err); k.ID != step.id || k.Status != "revoked" || k.RevokedBy != "ana" {
			t.Errorf("revoking %s gave %+v", step.id, k)
		}
	}

	listed, err := one.ListKeys(ctx, ledger.ListKeysRequest{})
	check(t, err)
	cys := slices.DeleteFunc(listed.Items, func(k ledger.Key) bool { return k.Actor != "cy" })
	if len(cys) != 2 || cys[0].Status != "revoked" || cys[1].Status != "revoked" || events(t, one) != 1 {
		t.Errorf("the keys are %+v, beside %d events", cys, events(t, one))
	}
}
