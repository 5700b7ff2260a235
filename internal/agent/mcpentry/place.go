package mcpentry

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/text/address"
	"github.com/record/record/ledger"
)

// SamePlace reports whether two locations name one place. An id cannot tell, since every copy has it.
func SamePlace(a, b string) bool {
	if address.IsURL(a) || address.IsURL(b) {
		return withoutUser(a) == withoutUser(b)
	}
	first, firstErr := statLedger(a)
	second, secondErr := statLedger(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func statLedger(named string) (os.FileInfo, error) {
	if dir, found := folder.Find(filepath.Clean(named)); found {
		named = dir
	}
	return os.Stat(named)
}

func withoutUser(url string) string {
	scheme, rest, _ := strings.Cut(address.Public(url), "://")
	rest, query, _ := strings.Cut(rest, "?")
	rest = strings.TrimRight(rest[strings.LastIndexByte(rest, '@')+1:], "/")
	return strings.TrimSuffix(scheme, "ql") + "://" + rest + "?" + query
}

// MovedTo returns where a ledger went if a move has sealed it, and otherwise "".
func MovedTo(ctx context.Context, l *ledger.Ledger) string {
	var seal custody.LedgerSealed
	last, _ := l.Log(ctx, ledger.LogRequest{Limit: 1}) // a key that may not read it still meets the seal when it writes
	if len(last.Items) == 0 || last.Items[0].Type != seal.EventType() || json.Unmarshal(last.Items[0].Body, &seal) != nil {
		return ""
	}
	return seal.To
}
