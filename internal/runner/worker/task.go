package worker

import (
	"bytes"
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/printed"
	"github.com/record/record/ledger"
)

// A task is what a command reads from RECORD_TASK. It leaves out the token, so that a command can
// paste it into a prompt.
type task struct {
	Need     ledger.Need     `json:"need"`
	Claim    ledger.Claim    `json:"claim"`
	Inputs   []Input         `json:"inputs"`   // what was posted with the need
	Parents  []Input         `json:"parents"`  // the artifact that exposed the need, or the results of the need that did
	Results  []Input         `json:"results"`  // of the needs that it waited for
	Attempts []ledger.Claim  `json:"attempts"` // earlier ones, with the reasons that they failed
	Handoff  *ledger.Handoff `json:"handoff,omitzero"`
}

func (j *job) writeTask(ctx context.Context) error {
	n, err := j.ledger.GetNeed(ctx, j.grant.Need)
	if err != nil {
		return err
	}
	if err := os.Mkdir(j.path(inputsFolder), 0o700); err != nil {
		return err
	}
	parents := j.grant.ParentResults
	if strings.HasPrefix(n.Parent, "a") {
		parents = []string{n.Parent}
	}
	payload := map[string]bool{}
	for _, id := range n.Inputs {
		payload[id] = true
	}
	results := slices.DeleteFunc(slices.Clone(j.grant.Parents), func(id string) bool { return id == n.Parent || payload[id] })

	t := task{Need: n, Claim: j.grant.Claim, Attempts: j.grant.Attempts, Handoff: j.grant.Handoff}
	for i, k := range t.Attempts {
		t.Attempts[i].Reason = printed.Reason(ctx, (*op.Handle)(j.ledger), k)
	}
	fetched := map[string]Input{}
	for list, ids := range map[*[]Input][]string{&t.Inputs: n.Inputs, &t.Parents: parents, &t.Results: results} {
		for _, id := range ids {
			if _, done := fetched[id]; !done {
				if fetched[id], err = Fetch(ctx, j.ledger, id, j.path(inputsFolder)); err != nil {
					return err
				}
			}
			*list = append(*list, fetched[id])
		}
	}
	if len(t.Inputs) > 0 {
		j.input = t.Inputs[0].Path
	}
	for _, id := range slices.Sorted(maps.Keys(fetched)) {
		if marks := fetched[id].Marked; len(marks) > 0 {
			j.marked = append(j.marked, id+"="+strings.Join(marks, ","))
			j.tell("warning: the input " + id + " is " + strings.Join(marks, ", "))
		}
	}
	return WriteJSON(j.path(taskFile), t)
}

func (j *job) environment() []string {
	g := j.grant
	var deadline, private string
	if j.Private || (*op.Handle)(j.ledger).Options().Private {
		private = "1"
	}
	if g.Mission != "" {
		deadline = g.Deadline.Format(time.RFC3339)
	}
	return Environment(
		"RECORD_LEDGER", (*op.Handle)(j.ledger).Traits().Address, "RECORD_ACTOR", g.Actor, "RECORD_TOKEN", g.Token,
		"RECORD_NEED", g.Need, "RECORD_CLAIM", g.ID, "RECORD_KIND", g.Kind, "RECORD_SUBJECT", g.Subject,
		"RECORD_MISSION", g.Mission, "RECORD_RESERVE", string(g.Reserve), "RECORD_DEADLINE", deadline,
		"RECORD_TASK", j.path(taskFile), "RECORD_INPUT", j.input, "RECORD_INPUTS", j.path(inputsFolder), "RECORD_REPORT", j.path(reportFile),
		"RECORD_MARKS", strings.Join(j.marked, " "), "RECORD_PRIVATE", private,
	)
}

const longestLine = 4096

// A lineWriter keeps the lines of commands that run together from running into each other.
type lineWriter struct {
	emit func(line string)
	line []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if w.line = append(w.line, piece...); piece[len(piece)-1] == '\n' || len(w.line) >= longestLine {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if line := bytes.TrimRight(w.line, "\r\n"); len(line) > 0 {
		w.emit(string(line))
	}
	w.line = w.line[:0]
}
