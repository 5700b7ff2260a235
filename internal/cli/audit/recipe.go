package audit

import (
	"context"
	"io"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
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

// addWorkspace gives a picture what the graph does not hold.
func addWorkspace(ctx context.Context, _ *app.App, l *ledger.Ledger, _ *lineage.Graph, _ ledger.LineageRequest, opts *lineage.Options) error {
	opts.Command = func(id string) []string { return strings.Fields(commandLine(ctx, l, id)) }
	return nil
}
