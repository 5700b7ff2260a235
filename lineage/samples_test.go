package lineage_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/record/record/lineage"
)

// A builder makes graphs shaped like a ledger's.
type builder struct{ lineage.Graph }

func (b *builder) node(letter string, n lineage.Node) string {
	n.Seq = uint64(len(b.Nodes) + 1)
	n.ID = letter + strconv.Itoa(len(b.Nodes)+1)
	n.Time = time.Date(2026, 3, 1, 9, 0, len(b.Nodes), 0, time.UTC)
	b.Nodes = append(b.Nodes, n)
	return n.ID
}

func (b *builder) edge(from, to string, kind lineage.EdgeKind) {
	b.Edges = append(b.Edges, lineage.Edge{From: from, To: to, Kind: kind})
}

func (b *builder) last() *lineage.Node { return &b.Nodes[len(b.Nodes)-1] }

func (b *builder) need(subject, status string, exposedBy ...string) string {
	id := b.node("n", lineage.Node{Kind: lineage.Need, Status: status, Label: subject, Type: "task", Actor: "ana"})
	for _, parent := range exposedBy {
		b.edge(parent, id, lineage.Exposes)
	}
	return id
}

func (b *builder) artifact(need, name, status, actor string, parents ...string) string {
	id := b.node("a", lineage.Node{
		Kind: lineage.Artifact, Status: status, Label: name, Type: name[strings.LastIndex(name, ".")+1:], Actor: actor,
		Need: need, Claim: fmt.Sprint("c", 1000+len(b.Nodes)), Digest: fmt.Sprintf("%064x", len(b.Nodes)), Size: 120,
	})
	b.edge(need, id, lineage.Result)
	for _, parent := range parents {
		b.edge(parent, id, lineage.Derives)
	}
	return id
}

// story is a small run with a failure, a late result, a veto and work still to do:
//
//	n1→a2 raw.csv;  n3→a4 failed, a5 late, a6 clean.csv;  n7→a8 weather.csv, vetoed
//	n9→a10 model.json, from a6 and a8;  n11→a12 plot.svg, from a6, pruned;  n13 open, after n9
func story() *lineage.Graph {
	var b builder
	raw := b.artifact(b.need("collect the readings", "fulfilled"), "raw.csv", "accepted", "ana")
	cleaning := b.need("remove sensor drift", "fulfilled", raw)
	b.last().Attempts = []lineage.Attempt{{Claim: "c99", Actor: "dee", Status: "lapsed"}}
	b.artifact(cleaning, "clean.csv", "failed", "ben", raw)
	b.last().Reason = "the clock column runs backwards at row 212"
	b.artifact(cleaning, "clean.csv", "lease-lost", "cho", raw)
	clean := b.artifact(cleaning, "clean.csv", "accepted", "ben", raw)
	weather := b.artifact(b.need("fetch the weather", "fulfilled"), "weather.csv", "accepted", "cho")
	b.last().Vetoed, b.last().Remarks = true, []lineage.Remark{{Mark: "vetoed", Actor: "ben", Reason: "the gauge was withdrawn", Source: "errata"}}
	fitting := b.need("fit the model", "fulfilled", clean)
	b.artifact(fitting, "model.json", "accepted", "ana", clean, weather)
	b.last().Tainted = true
	b.artifact(b.need("plot it", "fulfilled", clean), "plot.svg", "accepted", "cho", clean)
	b.last().Pruned = true
	b.edge(fitting, b.need("write the report", "open"), lineage.After)
	return &b.Graph
}

// awkwardLabels mean something to at least one of the formats.
var awkwardLabels = []string{
	`say "hi" 'there'`, `C:\new\Node\ \G \l \`, `<script>alert(1)</script>`, `</script><!-- <b>`, `@{ shape: x } a@b.c`,
	"two\nlines", "日本語のラベル", "🧪 done 👩‍🔬", `&amp; &#60; #quot; #35;`, "`**b** _i_` [l](u)", `%%{init: {}}%% end`,
	`$$$x^2$$ fa:fa-car`, `a --> b; c -> d | {e}`, `]]> {{css}}`, `1. www.example.org`, `- direction LR`, `ﬂ°°60¶ß style a:#f00;`, "مرحبا بالعالم",
}

func awkward() *lineage.Graph {
	var b builder
	for _, label := range awkwardLabels {
		b.artifact(b.need(label, "contested"), label, "failed", label)
		b.last().Type, b.last().Attrs = "", map[string]string{label: label}
	}
	b.Title = `</title><script>alert("title")</script>`
	return &b.Graph
}

// randomRun makes a graph in which each artifact has up to three parents among the latest reach.
func randomRun(seed uint64, artifacts, reach int) *lineage.Graph {
	random := rand.New(rand.NewPCG(seed, 0))
	var b builder
	var made []string
	for len(made) < artifacts {
		var parents []string
		for range min(len(made), 1+random.IntN(3)) {
			if parent := made[len(made)-1-random.IntN(min(reach, len(made)))]; !slices.Contains(parents, parent) {
				parents = append(parents, parent)
			}
		}
		need := b.need(fmt.Sprint("work out step ", len(made)), "fulfilled", parents[:min(1, len(parents))]...)
		for _, status := range []string{"failed", "lease-lost", "accepted"} {
			if status == "accepted" || random.IntN(12) == 0 {
				name := fmt.Sprintf("step-%d.%s", len(made), []string{"csv", "json", "png"}[random.IntN(3)])
				made = append(made, b.artifact(need, name, status, fmt.Sprint("agent-", random.IntN(5)), parents...))
			}
		}
	}
	return &b.Graph
}

func selected(t testing.TB, g *lineage.Graph, sel lineage.Selection) *lineage.Graph {
	t.Helper()
	part, err := lineage.Select(g.Source(), sel)
	if err != nil {
		t.Fatal(err)
	}
	return part
}

func written(t testing.TB, g *lineage.Graph, format lineage.Format) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := lineage.Write(t.Context(), &out, g, lineage.Options{Format: format, Engine: lineage.Layered}); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func ids(g *lineage.Graph) string {
	var list []string
	for _, n := range g.Nodes {
		list = append(list, n.ID)
	}
	return strings.Join(list, " ")
}
