package importers

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

// tables lists the links between datasets in a graph that is folded by path.
func tables(t *testing.T, l *ledgertest.Ledger, focus ...string) string {
	t.Helper()
	g, err := l.Lineage(t.Context(), ledger.LineageRequest{Selection: lineage.Selection{Focus: focus, Collapse: lineage.ByPath}})
	ledgertest.Check(t, err)
	labels := map[string]string{}
	for _, n := range g.Nodes {
		labels[n.ID] = n.Label
	}
	var links []string
	for _, e := range g.Edges {
		if e.Kind == lineage.Derives {
			links = append(links, labels[e.From]+map[bool]string{false: ">", true: "~"}[e.Declared]+labels[e.To])
		}
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(links))), " ")
}

func ancestors(t *testing.T, l *ledgertest.Ledger, dataset string) string {
	t.Helper()
	g, err := l.Lineage(t.Context(), ledger.LineageRequest{Selection: lineage.Selection{Focus: []string{dataset}, Up: new(lineage.All)}})
	ledgertest.Check(t, err)
	var labels []string
	for _, n := range g.Nodes {
		if n.Type == "dataset" && n.ID != g.Focus[0] {
			labels = append(labels, n.Label)
		}
	}
	return strings.Join(slices.Sorted(slices.Values(labels)), " ")
}

func TestWhatProducersReallySend(t *testing.T) {
	for name, c := range map[string]struct{ tables, dataset, ancestors string }{
		"same-start":       {"clean>report raw>clean", "report", "clean"},
		"create-then-fill": {"raw>wide", "wide", "raw wide"},
		"alias":            {"raw>shop.orders shop.orders>totals", "totals", "raw shop.orders"},
		"streaming":        {"clicks>sessions sessions>totals", "totals", "clicks sessions"},
		"shared-run-id":    {"a>b c>d", "d", "c"},
		"zone-suffix":      {"raw>copy", "copy", "raw"},
		"passwords":        {"orders>copy", "postgres://db.example.org:5432/copy", "orders"},
	} {
		t.Run(name, func(t *testing.T) {
			l := ledgertest.New(t)
			importPath(t, l, testenv.Data(t, "cases", "openlineage", name+".jsonl"))
			if got := tables(t, l); strings.ReplaceAll(got, " wide>wide", "") != c.tables {
				t.Errorf("the tables are linked as %s", got)
			}
			if got := tables(t, l, c.dataset); name == "same-start" && got != c.tables {
				t.Errorf("around %s they are linked as %s", c.dataset, got)
			}
			if got := ancestors(t, l, c.dataset); got != c.ancestors {
				t.Errorf("%s comes from %s", c.dataset, got)
			}
			if bytes.Contains(bytes.Join(l.Lines(), nil), []byte("SAMPLE-PASSWORD")) {
				t.Error("a password is in the chain")
			}
			newest, err := l.GetArtifact(t.Context(), c.dataset)
			ledgertest.Check(t, err)
			for _, need := range []string{"", newest.Need, map[string]string{"streaming": "n2"}[name]} {
				if _, err := l.Claim(t.Context(), ledger.ClaimRequest{Need: need}); ledger.Code(err) != "nothing-to-claim" {
					t.Errorf("claiming %q gave %v", need, err)
				}
			}
			l.WantSound()
		})
	}
}

const viewDeclared = `{"eventTime":"2026-03-02T09:30:00Z","job":{"namespace":"n","name":"define"},"inputs":[{"namespace":"db","name":"base"}],"outputs":[{"namespace":"db","name":"view"}]}`

func TestEventsWithNoRunDeclareLinks(t *testing.T) {
	l := ledgertest.New(t)
	send(t, l, event("COMPLETE", 1, "r", "view", "out"), viewDeclared,
		`{"eventTime":"2026-03-02T09:00:00Z","dataset":{"namespace":"db","name":"copy","facets":{"columnLineage":{"fields":{"id":{"inputFields":[{"namespace":"db","name":"out","field":"id"}]}}}}}}`)
	if got := tables(t, l); got != "base~view out~copy view>out" {
		t.Errorf("the tables are linked as %s", got)
	}
	if again := send(t, l, strings.Replace(viewDeclared, "03-02", "03-03", 1)); again.Events != 0 {
		t.Errorf("declaring the same again added %+v", again)
	}
	// What a run wrote goes before what is declared, however late that was.
	send(t, l, event("COMPLETE", 0, "w", "other", "view"))
	if got := ancestors(t, l, "out"); got != "other view" {
		t.Errorf("out comes from %s", got)
	}
}

func TestADatasetsNameMayNeedItsNamespace(t *testing.T) {
	l := ledgertest.New(t)
	send(t, l, event("COMPLETE", 1, "a", "", "Orders"), strings.Replace(event("COMPLETE", 2, "b", "", "Orders"), `"db"`, `"s3://lake"`, 1))
	if _, err := l.Impact(t.Context(), ledger.ImpactRequest{ID: "Orders"}); ledger.Code(err) != "ambiguous" || !strings.Contains(err.Error(), "db/Orders, s3://lake/Orders") {
		t.Errorf("got %v", err)
	}
	for _, name := range []string{"s3://lake/Orders", "s3://lake:Orders"} {
		if a, err := l.GetArtifact(t.Context(), name); err != nil || a.Attrs["namespace"] != "s3://lake" {
			t.Errorf("%s: %+v, %v", name, a, err)
		}
	}
}

// withColumns gives an event's last output column lineage, from pairs such as "total=orders.price".
func withColumns(e string, pairs ...string) string {
	var fields []string
	for _, pair := range pairs {
		column, from, _ := strings.Cut(pair, "=")
		dataset, field, _ := strings.Cut(from, ".")
		fields = append(fields, fmt.Sprintf(`%q:{"inputFields":[{"namespace":"db","name":%q,"field":%q}]}`, column, dataset, field))
	}
	return strings.TrimSuffix(e, "}]}\n") + `,"facets":{"columnLineage":{"fields":{` + strings.Join(fields, ",") + "}}}}]}\n"
}

func TestColumnsAreFollowedBothWays(t *testing.T) {
	l := ledgertest.New(t)
	send(t, l, withColumns(event("COMPLETE", 1, "clean", "raw", "orders"), "price=raw.cents", "buyer=raw.email"),
		event("COMPLETE", 3, "sum", "orders", "totals"), event("COMPLETE", 4, "dump", "orders", "backup"))
	// Only a START that comes late has the facet.
	send(t, l, withColumns(event("START", 2, "sum", "", "totals"), "total=orders.PRICE"))
	follow := func(req ledger.ColumnsRequest) (got []string) {
		found, err := l.Columns(t.Context(), req)
		if err != nil {
			return []string{ledger.Code(err)}
		}
		for _, c := range found.Columns {
			got = append(got, fmt.Sprint(c.Depth, " ", c.Dataset, ".", c.Column, " via ", c.Via[0].Dataset))
		}
		return append(got, found.Unknown...)
	}
	for req, want := range map[ledger.ColumnsRequest][]string{
		{Dataset: "totals", Column: "total"}:           {"1 orders.PRICE via totals", "2 raw.cents via orders"},
		{Dataset: "totals", Column: "total", Depth: 1}: {"1 orders.PRICE via totals"},
		{Dataset: "raw", Column: "cents", Down: true}:  {"1 orders.price via raw", "2 totals.total via orders", "db/backup"},
		{Dataset: "raw", Column: "email", Down: true}:  {"1 orders.buyer via raw", "db/backup"},
		{Dataset: "backup", Column: "price"}:           {"db/backup"},
		{Dataset: "totals", Column: "totl"}:            {"not-found"},
		{Dataset: "n2", Column: "total"}:               {"invalid"},
	} {
		if diff := cmp.Diff(want, follow(req)); diff != "" {
			t.Errorf("%+v:\n%s", req, diff)
		}
	}
}

func TestExportedEventsAreValidAndGiveTheSameTables(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(testenv.Data(t, "schemas", "OpenLineage.json"))
	ledgertest.Check(t, err)
	export := func(l *ledgertest.Ledger) string {
		g, err := l.Lineage(t.Context(), ledger.LineageRequest{})
		ledgertest.Check(t, err)
		var out strings.Builder
		ledgertest.Check(t, lineage.Write(t.Context(), &out, g, lineage.Options{Format: lineage.OpenLineage}))
		for line := range strings.Lines(out.String()) {
			doc, err := jsonschema.UnmarshalJSON(strings.NewReader(line))
			ledgertest.Check(t, errors.Join(err, schema.Validate(doc)))
		}
		return out.String()
	}
	l, again := ledgertest.New(t), ledgertest.New(t)
	importPath(t, l, testenv.Data(t, "openlineage"))
	importPath(t, l, testenv.Data(t, "cases", "openlineage", "streaming.jsonl"))
	send(t, l, viewDeclared, event("FAIL", 1, "broken", "view", "x"))
	send(t, again, export(l))
	if want, got := tables(t, l), tables(t, again); want != got || !strings.Contains(got, "base~view") {
		t.Errorf("the tables are linked as\n%s\nand after an export as\n%s", want, got)
	}
	local := ledgertest.New(t)
	local.Fulfil(local.Take(local.Post("second")), "b", local.Fulfil(local.Take(local.Post("first")), "a").ID)
	if got := export(local); strings.Count(got, `"name":"second"`) != 2 || strings.Count(got, "\n") != 2 {
		t.Errorf("local work gave %s", got)
	}
}
