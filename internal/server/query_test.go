package server

import (
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/ledger"
)

func FuzzQueryAsJSON(f *testing.F) {
	for _, seed := range []string{"limit=1", "focus=n2&focus=a4&up=true", `limit=1,"id":"n2"`, "id=%ff"} {
		f.Add(seed)
	}
	operations := ledger.Operations()
	f.Fuzz(func(t *testing.T, query string) {
		for _, op := range operations {
			request, err := queryAsJSON(query, op.Request)
			if err != nil && ledger.Code(err) != "invalid" {
				t.Fatalf("%s gave %v", op.Name, err)
			}
			var object map[string]any
			if err == nil && json.Unmarshal(request, &object) == nil && len(object) > len(apijson.Members(op.Request)) {
				t.Fatalf("%s got %s", op.Name, request)
			}
		}
	})
}
