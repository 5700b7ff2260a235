package conformance_test

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/record/record/internal/dev/conformance"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/ledger"
)

// Members are values for requests, by their JSON names. A request takes those that it has a field for.
type members = map[string]any

// A tour calls every declared operation with nothing, with nonsense and in a situation that suits it, and notes what it answers.
type tour struct {
	t        *testing.T
	ana, ben *ledger.Ledger
	answers  []string
}

// folderAnswers are noted once, since they are the same each time.
var folderAnswers []string

// sameAnswers wants a folder's answer from each operation, apart from times and what is random.
func sameAnswers(t *testing.T, place conformance.Place) {
	if folderAnswers == nil {
		folderAnswers = takeTour(t, conformance.BackEnds[conformance.Folder].Start(t)(t))
	}
	if diff := cmp.Diff(folderAnswers, takeTour(t, place)); diff != "" {
		t.Errorf("the answers differ (-folder +here):\n%s", diff)
	}
}

func takeTour(t *testing.T, place conformance.Place) []string {
	r := &tour{t: t, ana: place.Open(t, "ana"), ben: place.Open(t, "ben")}
	for _, op := range ledger.Operations() {
		// Only a server's ledger has keys here. The case "keys" covers these.
		if strings.HasPrefix(op.Name, "key.") {
			continue
		}
		_, _ = r.call(r.ana, op.Name, members{})
		_, _ = r.call(r.ana, op.Name, members{"no such member": 1})
		situation := situations[op.Name]
		if situation == nil {
			situation = (*tour).fulfilled
		}
		if _, err := r.call(r.ana, op.Name, pick(op.Request, with(common, situation(r)))); err != nil {
			t.Logf("only the refusals of %s were compared; give it a situation in which it succeeds: %v", op.Name, err)
		}
	}
	return r.answers
}

func pick(request reflect.Type, offered members) members {
	picked := members{}
	for _, field := range reflect.VisibleFields(request) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); offered[name] != nil {
			picked[name] = offered[name]
		}
	}
	return picked
}

// call returns the reply as plain JSON values.
func (r *tour) call(l *ledger.Ledger, name string, request members) (reply members, refusal error) {
	encoded, err := json.Marshal(request)
	check(r.t, err)
	answer, refusal := l.Call(r.t.Context(), name, encoded)
	if failure, ok := refusal.(*ledger.Error); ok && failure.Class == ledger.Failed { //nolint:errorlint // Call wraps nothing
		r.t.Errorf("%s %s failed: %v", name, encoded, refusal)
	}
	encoded, err = apijson.Marshal(answer)
	check(r.t, err)
	r.answers = append(r.answers, fmt.Sprintf("%s: %s %s", name, ledger.Code(refusal), steady(string(encoded))))
	_ = json.Unmarshal(encoded, &reply) // not every reply is an object
	return reply, refusal
}

var (
	varying = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z|\b\d+(\.\d+)?e-\d+|\b[\dhm]*\d(\.\d+)?m?s\b|\b\d+\.\d+|"(age|pressure)":[\d.e-]+|\b[a-z]+_\w{22,}|\b[a-z2-7]{26}\b|"(hash|prev|head|token_hash)":"\w+"|"next":"[\w-]+"`)
	// Only a remote client always sends a request id and has a key, and a back-off may end while a tour runs.
	comesAndGoes = regexp.MustCompile(`"request":\{[^}]*\},|"voice":"\w+",|,"not_before":"[^"]*"`)
)

func steady(answer string) string {
	return varying.ReplaceAllString(comesAndGoes.ReplaceAllString(answer, ""), "~")
}

// must runs an operation that is to succeed.
func (r *tour) must(l *ledger.Ledger, name string, offered members) members {
	r.t.Helper()
	all := ledger.Operations()
	op := all[slices.IndexFunc(all, func(op ledger.Operation) bool { return op.Name == name })]
	reply, err := r.call(l, name, pick(op.Request, with(common, offered)))
	check(r.t, err)
	return reply
}
