package work

import (
	"errors"
	"strings"

	"github.com/record/record/ledger"
)

// findingsValue is a flag for TEXT=EVIDENCE.
type findingsValue struct{ findings *[]ledger.Finding }

func (findingsValue) Type() string { return "text=evidence" }

func (findingsValue) String() string { return "" }

// Set splits at the last = that is not inside a URL, so that both "n=5=a12" and a URL with a query
// read as they were meant. A finding without evidence is for the gate to judge.
func (v findingsValue) Set(text string) error {
	f := ledger.Finding{Text: text}
	at := strings.LastIndex(text, "=")
	word := strings.LastIndexAny(text[:max(at, 0)], " \t") + 1
	if url := strings.Index(text[word:], "://"); url >= 0 && strings.Contains(text[:word+url], "=") {
		at = strings.LastIndex(text[:word+url], "=")
	}
	if at >= 0 {
		f = ledger.Finding{Text: text[:at], Evidence: strings.TrimSpace(text[at+1:])}
	}
	if f.Text = strings.TrimSpace(f.Text); f.Text == "" {
		return errors.New("the finding says nothing; write TEXT=EVIDENCE")
	}
	*v.findings = append(*v.findings, f)
	return nil
}
