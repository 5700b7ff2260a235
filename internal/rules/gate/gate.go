// Package gate says what a mission's gate is and how it decides. It does no I/O, so that the rules
// and the reader of mission files share it.
package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
)

// MaxVerifiers bounds a gate.
const MaxVerifiers = 100

// A Verifier is a built-in, or has a name and either an actor or a command.
type Verifier struct {
	Builtin string          `json:"builtin,omitzero"`
	Name    string          `json:"name,omitzero"`
	Actor   string          `json:"actor,omitzero"`
	Command artifact.Digest `json:"command,omitzero"`        // of the command line, so that no reader can run it
	Program artifact.Digest `json:"program,omitzero"`        // of the file that the command runs, if it names one
	Pins    artifact.Digest `json:"pins,omitzero" since:"2"` // of the other files that it rests on
}

// Label is the name that the verifier's verdicts go by.
func (v Verifier) Label() string { return cmp.Or(v.Builtin, v.Name) }

// IsCommand reports whether the verifier is a command.
func (v Verifier) IsCommand() bool { return v.Command != artifact.Digest{} }

// A Gate is what a result must pass: every built-in, and a quorum of the other verifiers.
type Gate struct {
	Verifiers []Verifier `json:"verifiers"`
	Quorum    int        `json:"quorum"`
}

// Defaults returns the verifiers of a mission that lists none.
func Defaults() []Verifier {
	return []Verifier{{Builtin: Output}, {Builtin: Evidence}, {Builtin: Cost}}
}

// Voters counts the verifiers that are not built in.
func (g Gate) Voters() (n int) {
	for _, v := range g.Verifiers {
		if v.Builtin == "" {
			n++
		}
	}
	return n
}

// Check refuses a gate that checks nothing, or in which a minority or one voice twice could decide.
func (g Gate) Check() error {
	if len(g.Verifiers) == 0 {
		return errors.New("the list of verifiers is empty, and no mission runs without a gate; list one, or leave the list out for the built-ins")
	}
	if len(g.Verifiers) > MaxVerifiers {
		return fmt.Errorf("%d verifiers are over the limit of %d", len(g.Verifiers), MaxVerifiers)
	}
	for i, v := range g.Verifiers {
		if err := v.check(); err != nil {
			return err
		}
		if at := slices.IndexFunc(g.Verifiers[:i], v.repeats); at >= 0 {
			return fmt.Errorf("the verifier %.80q is listed twice (entries %d and %d share a name, an actor or a command), and each has one vote", v.Label(), at+1, i+1)
		}
	}
	voters := g.Voters()
	if g.Quorum > voters {
		return fmt.Errorf("a quorum of %d is above the number of voters, %d; built-ins do not vote, as all of them must pass", g.Quorum, voters)
	}
	if majority := min(voters/2+1, voters); g.Quorum < majority {
		return fmt.Errorf("a quorum of %d is below a majority of the %d voters; it must be at least %d", g.Quorum, voters, majority)
	}
	return nil
}

// CheckVoices refuses a gate in which one voice has two seats, which format 1 allowed.
func (g Gate) CheckVoices() error {
	seats := map[string]string{}
	for _, v := range g.Verifiers {
		voice := rules.VoiceOf(v.Actor)
		if other, taken := seats[voice]; taken && voice != "" {
			return fmt.Errorf("the verifiers %.80q and %.80q are one voice, %.80s, and each voice has one vote", other, v.Name, voice)
		}
		seats[voice] = v.Name
	}
	return nil
}

func (v Verifier) check() error {
	switch {
	case v.Builtin != "" && v != Verifier{Builtin: v.Builtin}:
		return fmt.Errorf("the built-in %.80q takes no name, actor or command", v.Builtin)
	case v.Builtin != "" && !slices.Contains(Defaults(), v):
		return fmt.Errorf("there is no built-in %.80q; choose from %s, %s and %s", v.Builtin, Output, Evidence, Cost)
	case v.Builtin != "":
		return nil
	case strings.TrimSpace(v.Name) == "":
		return errors.New("a verifier must be a built-in, or have a name")
	case slices.Contains([]string{Output, Evidence, Cost, Honesty, Redaction}, strings.ToLower(v.Name)):
		return fmt.Errorf("the name %q belongs to a built-in; choose another", v.Name)
	case v.IsCommand() == (v.Actor != ""), !v.IsCommand() && (v.Program != artifact.Digest{} || v.Pins != artifact.Digest{}):
		return fmt.Errorf("the verifier %.80q must have either a command or an actor", v.Name)
	}
	return nil
}

func (v Verifier) repeats(other Verifier) bool {
	return strings.EqualFold(v.Label(), other.Label()) ||
		v.Actor != "" && v.Actor == other.Actor ||
		v.IsCommand() && v.Command == other.Command
}

// A Verdict is one verifier's vote on one result.
type Verdict struct {
	Verifier string `json:"verifier"`
	Pass     bool   `json:"pass"`
	Reason   string `json:"reason,omitzero"`
	// Output is the object that holds the end of what the verifier's command printed.
	Output artifact.Content `json:"output,omitzero" since:"2"`
}

// Voted reports whether a verifier's verdict is among verdicts.
func Voted(verdicts []Verdict, verifier string) bool {
	return slices.ContainsFunc(verdicts, func(v Verdict) bool { return v.Verifier == verifier })
}

// Decide reports whether the verdicts so far, at most one from each verifier, settle a result, and
// if so whether it passed.
func (g Gate) Decide(verdicts []Verdict) (settled, passed bool) {
	var builtins, yes, no int
	for _, verdict := range verdicts {
		isVoter := slices.ContainsFunc(g.Verifiers, func(v Verifier) bool { return v.Name == verdict.Verifier })
		switch {
		case !isVoter && !verdict.Pass:
			return true, false
		case !isVoter:
			builtins++
		case verdict.Pass:
			yes++
		default:
			no++
		}
	}
	passed = builtins == len(g.Verifiers)-g.Voters() && yes >= g.Quorum
	return passed || g.Voters()-no < g.Quorum, passed
}
