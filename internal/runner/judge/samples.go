package judge

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/printed"
	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/runner/missionfile"
	"github.com/record/record/internal/runner/proc"
	"github.com/record/record/internal/runner/worker"
	"github.com/record/record/ledger"
)

// The statuses of a Trial.
const (
	Sound       = "ok"
	Untested    = "untested" // an actor, who cannot be fed samples
	StuckAtPass = "stuck-at-pass"
	StuckAtFail = "stuck-at-fail"
	Wrong       = "wrong" // it gives both answers, but not always the right one
	NoSamples   = "no-samples"
	Unpinned    = "unpinned" // a file that it pins cannot be read, or it changes one itself
)

// A Trial is how one verifier did on its samples.
type Trial struct {
	Verifier string   `json:"verifier"`
	Status   string   `json:"status"`
	Good     int      `json:"good"` // samples
	Bad      int      `json:"bad"`
	Faults   []string `json:"faults"`

	passes int
}

// OK reports whether the verifier may sit in a gate.
func (t Trial) OK() bool { return len(t.Faults) == 0 }

// Test feeds each of a file's verifiers its known-good and known-bad samples.
func Test(ctx context.Context, f *missionfile.File) ([]Trial, error) {
	var trials []Trial
	for _, v := range f.Request.Verifiers {
		t := Trial{Verifier: gate.Verifier(v).Label(), Status: Untested}
		if c, isCommand := f.Command(v.Name); isCommand {
			if err := t.tryCommand(ctx, c, f.Request.Needs); err != nil {
				return nil, err
			}
		} else if v.Builtin != "" {
			t.tryBuiltin()
		}
		trials = append(trials, t)
	}
	return trials, nil
}

func (t *Trial) note(sample string, good bool, verdict ledger.Verdict) {
	if good {
		t.Good++
	} else {
		t.Bad++
	}
	if verdict.Pass {
		t.passes++
	}
	if good && !verdict.Pass {
		t.Faults = append(t.Faults, fmt.Sprintf("it failed the good sample %s: %s", sample, verdict.Reason))
	} else if !good && verdict.Pass {
		t.Faults = append(t.Faults, "it passed the bad sample "+sample)
	}
	switch {
	case t.OK():
		t.Status = Sound
	case t.passes == 0:
		t.Status = StuckAtFail
	case t.passes == t.Good+t.Bad:
		t.Status = StuckAtPass
	default:
		t.Status = Wrong
	}
}

func (t *Trial) tryBuiltin() {
	try := func(sample string, good bool, r gate.Result) {
		r.Exists = func(id string) bool { return id == "a1" }
		t.note(sample, good, ledger.Verdict(gate.JudgeBuiltin(t.Verifier, r)))
	}
	try("with output, evidence and a cost", true, gate.Result{
		Files: []artifact.Content{{Size: 1}}, Findings: []gate.Finding{{Text: "found", Evidence: "a1"}}, Cost: "1",
	})
	try("with none of them", false, gate.Result{Files: []artifact.Content{{}}, Findings: []gate.Finding{{Text: "found"}}})
	try("whose evidence does not exist", false, gate.Result{Findings: []gate.Finding{{Text: "found", Evidence: "a2"}}})
}

func (t *Trial) tryCommand(ctx context.Context, c missionfile.Command, needs []ledger.MissionNeed) error {
	if len(c.Good) == 0 || len(c.Bad) == 0 {
		t.Status, t.Faults = NoSamples, []string{"nothing shows that it can say both yes and no; list at least one sample under good, and one under bad"}
		return nil
	}
	pins, err := c.HashPins()
	if err != nil {
		t.Status, t.Faults = Unpinned, []string{err.Error()}
		return nil //nolint:nilerr // it is the verifier's fault, and no failure of the test
	}
	result := ledger.GatedResult{Status: "pending"}
	if len(needs) > 0 {
		result.Kind, result.Subject = needs[0].Kind, needs[0].Subject
	}
	for i, sample := range append(c.Good[:len(c.Good):len(c.Good)], c.Bad...) {
		verdict, err := askOfSample(ctx, c, result, sample)
		if err != nil {
			return fmt.Errorf("the sample %s of %s: %w", sample, c.Name, err)
		}
		t.note(sample, i < len(c.Good), verdict)
	}
	if after, _ := c.HashPins(); t.OK() && after.Digest() != pins.Digest() {
		t.Status, t.Faults = Unpinned, []string{fmt.Sprintf(
			"it changes %s, and every file in its arguments is pinned; name that file inside a script, or keep it out of what pin lists", strings.Join(after.ChangedSince(pins), ", "))}
	}
	return nil
}

// askOfSample lays a sample out as a result is, so that a command cannot pass by a sample's name.
func askOfSample(ctx context.Context, c missionfile.Command, result ledger.GatedResult, sample string) (ledger.Verdict, error) {
	source, err := os.Open(c.Resolve(sample))
	if err != nil {
		return ledger.Verdict{}, err
	}
	defer source.Close()
	dir, remove, err := proc.Scratch("gate")
	if err != nil {
		return ledger.Verdict{}, err
	}
	defer remove()
	file := worker.Input{Path: filepath.Join(dir, "sample"+filepath.Ext(sample))}
	copied, err := os.Create(file.Path)
	if err != nil {
		return ledger.Verdict{}, err
	}
	defer copied.Close()
	if file.Size, err = io.Copy(copied, source); err != nil {
		return ledger.Verdict{}, err
	}
	verdict, err := askOfEachPart(ctx, c, exhibit{GatedResult: result, Files: []worker.Input{file}}, dir)
	verdict.Reason = printed.WithLastLine(verdict.Reason, []byte(verdict.Printed))
	return verdict.Verdict, err
}
