package lineage

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// What a step that was imported says of the run that it stands for.
const (
	AttrSourceID    = "source_id"
	AttrSourceStart = "source_start"
	AttrSourceTime  = "source_time"
	AttrRunning     = "running" // it has not ended
	// DeclaredSuffix ends the label of a step that is Declared.
	DeclaredSuffix = " (declared)"
)

const (
	olProducer = "https://github.com/record/record"
	olSchema   = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/"
	olVersion  = "https://openlineage.io/spec/facets/1-0-1/DatasetVersionDatasetFacet.json#/$defs/DatasetVersionDatasetFacet"
)

type olName struct {
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	Facets    map[string]any `json:"facets,omitempty"`
}

type olEvent struct {
	Type     string            `json:"eventType,omitempty"`
	Time     string            `json:"eventTime"`
	Run      map[string]string `json:"run,omitempty"`
	Job      olName            `json:"job"`
	Inputs   []olName          `json:"inputs"`
	Outputs  []olName          `json:"outputs"`
	Producer string            `json:"producer"`
	Schema   string            `json:"schemaURL"`
}

// An olRun is a step, or what one claim submitted together with parents of its own.
type olRun struct {
	job             *Node // the step, else the need, else the first output
	first           *Node
	inputs, outputs []*Node
}

// writeOpenLineage writes the events of each run, one to a line.
func writeOpenLineage(w *bufio.Writer, g *Graph, index map[string]int) error {
	for i := range g.Nodes {
		if g.Nodes[i].Kind == Group {
			return invalid("OpenLineage events tell of single runs, so they do not go with --collapse")
		}
	}
	encoder := jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true))
	for _, run := range olRuns(g, index) {
		for _, event := range run.events(g) {
			if err := json.MarshalEncode(encoder, event, json.Deterministic(true)); err != nil {
				return err
			}
		}
	}
	return nil
}

func olRuns(g *Graph, index map[string]int) (runs []*olRun) {
	parents := map[string][]*Node{}
	for _, e := range g.ownEdges() {
		if e.Kind == Derives || e.Kind == Reads {
			parents[e.To] = append(parents[e.To], &g.Nodes[index[e.From]])
		}
	}
	byKey, listed := map[submission]*olRun{}, map[[2]*Node]bool{}
	for i := range g.Nodes {
		n := &g.Nodes[i]
		if n.Kind != Artifact || n.Command || n.Step == "" && len(parents[n.ID]) == 0 {
			continue
		}
		key, inputs := submission{cmp.Or(n.Step, n.Claim, n.ID), n.Status}, parents[n.ID]
		run := byKey[key]
		if run == nil {
			run = &olRun{job: n, first: n}
			for _, id := range []string{n.Need, n.Step} {
				if at, shown := index[id]; shown {
					run.job = &g.Nodes[at]
				}
			}
			byKey[key], runs, inputs = run, append(runs, run), append(parents[n.Step], inputs...)
		}
		for _, input := range inputs {
			if pair := [2]*Node{run.first, input}; !listed[pair] {
				listed[pair], run.inputs = true, append(run.inputs, input)
			}
		}
		if n.Type != "run-event" {
			run.outputs = append(run.outputs, n)
		}
	}
	return runs
}

func (r *olRun) events(g *Graph) []olEvent {
	home := strings.TrimSuffix("record://"+g.Ledger, "://")
	last := olEvent{
		Type: "FAIL", Time: olTime(r.first.Attrs[AttrSourceTime], r.first.Time), Job: olName{Namespace: cmp.Or(r.job.Namespace, home), Name: cmp.Or(r.job.Label, r.job.ID)},
		Inputs: olDatasets(r.inputs, home), Outputs: olDatasets(r.outputs, home), Producer: olProducer, Schema: olSchema + "RunEvent",
	}
	if r.job.Declared {
		last.Type, last.Schema, last.Job.Name = "", olSchema+"JobEvent", strings.TrimSuffix(last.Job.Name, DeclaredSuffix)
		return []olEvent{last}
	}
	switch r.first.Status {
	case "accepted", "superseded":
		if last.Type = "COMPLETE"; r.job.Attrs[AttrRunning] != "" {
			last.Type = "RUNNING"
		}
	case "partial", "pending":
		last.Type = "OTHER"
	case "stopped", "held", "lease-lost":
		last.Type = "ABORT"
	}
	last.Run = map[string]string{"runId": r.id(g)}
	start := last
	if start.Type = "START"; r.job.Attrs[AttrSourceStart] != "" {
		start.Time = olTime(r.job.Attrs[AttrSourceStart], r.first.Time)
	}
	return []olEvent{start, last}
}

func olTime(stated string, otherwise time.Time) string {
	if t, err := time.Parse(time.RFC3339Nano, stated); err == nil {
		otherwise = t
	}
	return otherwise.UTC().Format(time.RFC3339Nano)
}

var isUUID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
})

// id keeps an imported run's own UUID. Any other gets one of version 8, which is the same at each export.
func (r *olRun) id(g *Graph) string {
	if own := r.job.Attrs[AttrSourceID]; r.job.Kind == Step && isUUID().MatchString(own) {
		return own
	}
	sum := sha256.Sum256([]byte(g.Ledger + "\x00" + cmp.Or(r.first.Step, r.first.Claim, r.first.ID) + "\x00" + r.first.Status))
	sum[6], sum[8] = sum[6]&0x0f|0x80, sum[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

func olDatasets(nodes []*Node, home string) []olName {
	names := make([]olName, len(nodes))
	for i, n := range nodes {
		switch {
		case n.Type == "dataset" && n.Namespace != "":
			names[i] = olName{Namespace: n.Namespace, Name: n.Label}
			continue
		case n.Path != "":
			names[i] = olName{Namespace: "file", Name: n.Path}
		default:
			names[i] = olName{Namespace: home, Name: n.ID + "/" + n.Label}
		}
		if n.SHA256 != "" {
			names[i].Facets = map[string]any{"version": map[string]string{"_producer": olProducer, "_schemaURL": olVersion, "datasetVersion": "sha256:" + n.SHA256}}
		}
	}
	return names
}
