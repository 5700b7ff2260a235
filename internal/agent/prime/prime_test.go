package prime

import (
	"slices"
	"strings"
	"testing"

	"github.com/record/record/ledger"
)

func tenOf[T any](item T) ledger.List[T] {
	return ledger.List[T]{Items: slices.Repeat([]T{item}, 10), Cut: true}
}

func crowded(text string) ledger.Brief {
	return ledger.Brief{
		Actor:       "ana/east",
		Claims:      tenOf(ledger.Need{ID: "n1234567", Claim: "c1234568", Subject: text}),
		Scopes:      tenOf(ledger.Scope{ID: "s1234569", Paths: []string{"src/**"}, What: text}),
		Offers:      tenOf(ledger.Agreement{ID: "g1234570", AgreementVersion: ledger.AgreementVersion{Author: "bo", Text: text}}),
		Commitments: tenOf(ledger.Commitment{Agreement: "g12", Status: "ready", PlannedCommitment: ledger.PlannedCommitment{ID: "rename", Text: text}}),
		Mail:        tenOf(ledger.Message{ID: "q1234571", Kind: "question", From: "bo", Text: text}),
	}
}

func TestTextKeepsToItsBudget(t *testing.T) {
	// The guide is plain English, which takes about four bytes to a token.
	if len(guide)*10/33+stateBudget > 1000 {
		t.Fatalf("the guide has grown to %d bytes", len(guide))
	}
	for _, word := range []string{"rename the type ", "漢字", "🧪", "9fA3", "\x1b[2J\n\" "} {
		text := Text(crowded(strings.Repeat(word, 5000)))
		state := strings.Replace(text, guide, "", 1)
		if Weigh(state) > stateBudget || strings.Count(text, "- more: record") != 5 || strings.Contains(text, "\x1b") {
			t.Errorf("%q gave a weight of %d:\n%s", word, Weigh(state), state)
		}
	}
}

func TestALongListCrowdsOutNoOther(t *testing.T) {
	text := Text(crowded(strings.Repeat("rename the type ", 50)))
	for _, id := range []string{"n1234567", "s1234569", "g1234570", "g12/rename", "q1234571"} {
		if !strings.Contains(text, id) {
			t.Errorf("%s is missing from:\n%s", id, text)
		}
	}
}
