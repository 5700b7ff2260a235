package conformance

import (
	"testing"

	"github.com/record/record/internal/dev/pgtest"
)

func init() {
	BackEnds["postgres"] = BackEnd{Start: func(t *testing.T) func(testing.TB) Place {
		server := pgtest.Start(t)
		return func(testing.TB) Place { return Place{Location: server.URL()} }
	}}
}
