package mcp

import (
	"context"
	"fmt"

	"github.com/record/record/internal/agent/mcpentry"
	"github.com/record/record/internal/text/address"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

const mendOrInstall = "mend RECORD_LEDGER or run record mcp install again"

func wrongLedger(fix, format string, args ...any) error {
	return apierr.New(ledger.Refused, "wrong-ledger", "this server was installed for the ledger %s, so nothing was done; tell the user, who can %s",
		fmt.Sprintf(format, args...), fix)
}

// openExpected opens the ledger, unless it is only a copy of the one that is meant.
func (c Config) openExpected(ctx context.Context) (*ledger.Ledger, error) {
	at := address.Public(c.Expect.Location)
	if twin := c.twin(ctx); twin != "" {
		return nil, wrongLedger("run record mcp install again here, or name the ledger in RECORD_LEDGER",
			"at %s, but commands in this folder use the one at %s, as they do after a repository is copied, moved or renamed", at, twin)
	}
	l, err := c.Open(ctx)
	switch {
	case ledger.Code(err) == "no-ledger" && c.Expect.ID != "":
		return nil, apierr.New(ledger.BadInput, "no-ledger", "%v; if the ledger was moved, tell the user, who can %s", err, mendOrInstall)
	case err != nil || c.Expect.ID == "":
		return l, err
	case at != "" && !mcpentry.SamePlace(at, l.Location()):
		err = wrongLedger(mendOrInstall, "at %s, but was pointed to %s", at, l.Location())
	default:
		to := mcpentry.MovedTo(ctx, l)
		if to == "" {
			return l, nil
		}
		err = wrongLedger("point RECORD_LEDGER there and run record mcp install again", "at %s, which was moved to %s", l.Location(), to)
	}
	_ = l.Close()
	return nil, err
}

// twin returns the ledger that commands in the working folder would write to, if it has the expected id
// and is in another place.
func (c Config) twin(ctx context.Context) string {
	if c.Named || c.Expect.ID == "" || c.Expect.Location == "" {
		return ""
	}
	nearest, err := ledger.Find(c.Checkout.Dir)
	if err != nil || mcpentry.SamePlace(nearest, c.Expect.Location) {
		return ""
	}
	l, err := ledger.Open(ctx, nearest, ledger.Options{})
	if err != nil {
		return ""
	}
	defer l.Close()
	if identity, _ := l.Identity(ctx); identity.ID != c.Expect.ID || mcpentry.MovedTo(ctx, l) != "" {
		return ""
	}
	return l.Location()
}
