package audit

import (
	"context"
	"io"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/record/record/ledger"
)

// maxRecipe is more than any system lets a command line be.
const maxRecipe = 16 << 20

// commandLine returns the command that an artifact describes. It is empty if the object was erased,
// or if this reader may not see it.
func commandLine(ctx context.Context, l *ledger.Ledger, id string) string {
	_, content, err := l.OpenContent(ctx, id)
	if err != nil {
		return ""
	}
	defer content.Close()
	var described struct {
		Command []string `json:"command"`
	}
	if json.UnmarshalRead(io.LimitReader(content, maxRecipe), &described) != nil {
		return ""
	}
	return strings.Join(described.Command, " ")
}
