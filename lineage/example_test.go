package lineage_test

import (
	"context"
	"log"
	"os"

	"github.com/record/record/lineage"
)

func Example() {
	whole := lineage.Graph{
		Nodes: []lineage.Node{
			{ID: "a1", Seq: 1, Kind: lineage.Artifact, Status: "accepted", Label: "raw.csv"},
			{ID: "a2", Seq: 2, Kind: lineage.Artifact, Status: "accepted", Label: "clean.csv"},
			{ID: "a3", Seq: 3, Kind: lineage.Artifact, Status: "accepted", Label: "plot.svg"},
		},
		Edges: []lineage.Edge{{From: "a1", To: "a2", Kind: lineage.Derives}, {From: "a2", To: "a3", Kind: lineage.Derives}},
	}
	part, err := lineage.Select(whole.Source(), lineage.Selection{Focus: []string{"a3"}, Up: new(1)})
	if err != nil {
		log.Fatal(err)
	}
	if err := lineage.Write(context.Background(), os.Stdout, part, lineage.Options{Format: lineage.Mermaid}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// flowchart TD
	//   a2["clean.csv<br>✓ a2 · accepted<br>#43;1 before not shown"]:::look0
	//   a3["plot.svg<br>✓ a3 · accepted"]:::look1
	//   a2 --> a3
	//   summary["2 artifacts. Not shown#58; 1 node one step further."]
	//   style summary fill:none,stroke:none
	//   classDef look0 fill:#f2fbf7,stroke:#14735a,color:#1b222c
	//   classDef look1 fill:#f2fbf7,stroke:#14735a,color:#1b222c,stroke-width:3px
}
