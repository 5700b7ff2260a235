package gate_test

import (
	"testing"

	"github.com/record/record/internal/rules/gate"
)

func TestEveryWayThatThreeVotersAndABuiltinCanStand(t *testing.T) {
	verifiers := []gate.Verifier{{Builtin: gate.Output}, {Name: "x", Actor: "x"}, {Name: "y", Actor: "y"}, {Name: "z", Actor: "z"}}
	const silent, yes, no = 0, 1, 2
	for quorum := 2; quorum <= 3; quorum++ {
		for ballot := range 81 {
			var verdicts []gate.Verdict
			var counts [3]int
			for i, rest := 0, ballot; i < len(verifiers); i, rest = i+1, rest/3 {
				if rest%3 != silent {
					verdicts = append(verdicts, gate.Verdict{Verifier: verifiers[i].Label(), Pass: rest%3 == yes})
				}
				if i > 0 {
					counts[rest%3]++
				}
			}
			wantPassed := ballot%3 == yes && counts[yes] >= quorum
			hopeless := ballot%3 == no || counts[yes]+counts[silent] < quorum
			if settled, passed := (gate.Gate{Verifiers: verifiers, Quorum: quorum}).Decide(verdicts); passed != wantPassed || settled != (wantPassed || hopeless) {
				t.Errorf("quorum %d, %v: settled %v, passed %v", quorum, verdicts, settled, passed)
			}
		}
	}
}

func TestEvidenceMustBeThereAndItsIdsMustExist(t *testing.T) {
	for evidence, want := range map[string]bool{
		"a7": true, "A7": true, "see a7.": true, "README.md:12": true, "https://example.org/a9": true, "src/a9.go": true, "A4 paper": true,
		"": false, " ": false, "a9": false, "A9": false, "a7, a9": false, "the log (a9)": false, "n9": false, "a07": false,
	} {
		result := gate.Result{Findings: []gate.Finding{{Text: "ok", Evidence: "a7"}, {Text: "x", Evidence: evidence}}, Exists: func(id string) bool { return id == "a7" }}
		if got := gate.JudgeBuiltin(gate.Evidence, result); got.Pass != want {
			t.Errorf("%q: %+v", evidence, got)
		}
	}
}
