package gate

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/text/amount"
)

// The built-in verifiers. Honesty and Redaction are in every gate, unlisted, and speak only to say no.
const (
	Output    = "output"
	Evidence  = "evidence"
	Cost      = "cost"
	Honesty   = "honesty"
	Redaction = "redaction"
)

// A Finding is something that a result asserts, and what it rests on.
type Finding struct {
	Text     string `json:"text"`
	Evidence string `json:"evidence,omitzero"`
}

// A Result is what the built-ins see of a result.
type Result struct {
	Files    []artifact.Content // but for those that are known to be blank, or whose bytes were not given
	Findings []Finding
	Cost     amount.Amount // as stated with the result
	Exists   func(id string) bool
}

// JudgeBuiltin gives a built-in's verdict.
func JudgeBuiltin(name string, r Result) Verdict {
	fault := "there is no such built-in"
	switch name {
	case Output:
		fault = r.outputFault()
	case Evidence:
		fault = r.evidenceFault()
	case Cost:
		fault = r.costFault()
	}
	return Verdict{Verifier: name, Pass: fault == "", Reason: fault}
}

func (r Result) outputFault() string {
	for _, f := range r.Files {
		// Rules see no bytes, but they can know what echo prints for nothing.
		if sum := chain.Hash(f.Digest); f.Size > 0 && sum != chain.Sum([]byte("\n")) && sum != chain.Sum([]byte("\r\n")) {
			return ""
		}
	}
	return "the output is empty"
}

func (r Result) costFault() string {
	if r.Cost == "" {
		return "no cost was reported"
	}
	return ""
}

func (r Result) evidenceFault() string {
	for _, f := range r.Findings {
		if strings.TrimSpace(f.Evidence) == "" {
			return fmt.Sprintf("the finding %.80q names no evidence", f.Text)
		}
		for _, id := range namedIDs(f.Evidence) {
			if !r.Exists(id) {
				return fmt.Sprintf("the finding %.80q rests on %.40s, which does not exist", f.Text, id)
			}
		}
	}
	return ""
}

// namedIDs returns the words that have the form of an id. A part of a path or an address is no
// word, and a capital counts only if the word stands alone: "A4 paper" names no artifact.
func namedIDs(evidence string) (ids []string) {
	words := strings.FieldsFunc(evidence, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
	for _, word := range words {
		if word = strings.Trim(word, "()[]<>\"'`.:!?"); len(words) == 1 {
			word = strings.ToLower(word)
		}
		if len(word) > 1 && strings.ContainsAny(word[:1], "acmn") && strings.Trim(word[1:], "0123456789") == "" {
			ids = append(ids, word)
		}
	}
	return ids
}
