package conformance_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/record/record/internal/dev/conformance"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/ledger"
)

// crowded gives several items to the lists that a tour leaves short.
var crowded = map[string]func(*tour) members{
	"need.attempts": func(r *tour) members {
		need := r.open()
		for range 3 {
			r.must(r.ana, "unclaim", members{"token": r.must(r.ana, "claim", need)["token"]})
		}
		return need
	},
	"remark.list": func(r *tour) members {
		need := r.open()
		for range 3 {
			r.must(r.ana, "note", need)
		}
		return need
	},
	"impact": func(r *tour) members {
		source := r.fulfilled()
		for _, text := range []string{"one", "two"} {
			child := firstArtifact(r.must(r.ben, "add", members{"files": []members{{"text": text}}, "parents": []any{source["id"]}}))
			r.must(r.ben, "add", members{"files": []members{{"text": text + " more"}}, "parents": []any{child}})
		}
		return source
	},
	"gate.pending": func(r *tour) members {
		needs := []members{{"kind": "count", "subject": "words"}, {"kind": "count", "subject": "lines", "urgency": 5}}
		mission := members{"mission": r.must(r.ana, "mission.start", with(r.missionRequest(), members{"needs": needs}))["id"]}
		for range needs {
			grant := r.must(r.ben, "claim", mission)
			r.must(r.ben, "submit", members{"need": grant["need"], "token": grant["token"]})
		}
		return mission
	},
}

// Each list is asked for as it is, and with each of its switches on, in a ledger that a tour has filled.
func TestThePagesOfEveryListAddUpToTheWhole(t *testing.T) {
	folder := conformance.BackEnds[conformance.Folder].Start(t)(t)
	answers, served := takeTour(t, folder), conformance.Served(t, folder)
	r := &tour{t: t, ana: served.Open(t, "ana"), ben: served.Open(t, "ben"), answers: answers}
	for _, op := range ledger.Operations() {
		if !op.Lists() {
			continue
		}
		situation := (*tour).fulfilled
		if own := crowded[op.Name]; own != nil {
			situation = own
		} else if own := situations[op.Name]; own != nil {
			situation = own
		}
		request := pick(op.Request, with(common, situation(r)))
		pages := r.comparePages(r.ana, op.Name, request)
		for _, m := range apijson.Members(op.Request) {
			if m.Type.Kind() == reflect.Bool {
				switched := with(request, members{m.Key: true})
				pages = max(pages, r.comparePages(r.ana, op.Name, switched), r.comparePages(r.ben, op.Name, switched))
			}
		}
		if op.Name == "log" {
			r.comparePages(r.ana, op.Name, members{"from": 5})
		}
		// The script gc pages the first, and the second is empty in a ledger that is not signed.
		if pages < 2 && op.Name != "objects.droppable" && op.Name != "trust.list" {
			t.Errorf("%s had only one page; add it to crowded", op.Name)
		}
	}
}

func (r *tour) comparePages(l *ledger.Ledger, name string, request members) (pages int) {
	whole := r.must(l, name, with(request, members{"limit": 0}))
	var items []any
	limit := 1 + len(whole["items"].([]any))/8
	for page := (members{"next": ""}); page["next"] != nil; pages++ {
		page = r.must(l, name, with(request, members{"limit": limit, "cursor": page["next"]}))
		if name == "need.attempts" || name == "log" && request["from"] == nil {
			items = slices.Concat(page["items"].([]any), items)
		} else {
			items = slices.Concat(items, page["items"].([]any))
		}
	}
	want, _ := apijson.Marshal(whole["items"])
	got, _ := apijson.Marshal(items)
	if diff := cmp.Diff(steady(string(want)), steady(string(got))); diff != "" {
		r.t.Errorf("%s %v (-whole +pages):\n%s", name, request, diff)
	}
	return pages
}
