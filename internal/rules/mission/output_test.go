package mission_test

import (
	"io"
	"strings"
	"testing"

	"github.com/record/record/ledger"
)

func TestAVerifiersOutputIsAnObjectThatCanBeRedacted(t *testing.T) {
	f, ctx := start(t, request(2, tests)), t.Context()
	no := verdict(false)
	no.Printed = "key=hunter2\n"
	output := f.judge(f.produce("n3", "x"), no).Verdicts[0].Output
	_, stored, err := f.OpenContent(ctx, output.Digest.String())
	check(t, err)
	text, err := io.ReadAll(stored)
	check(t, stored.Close())
	if err != nil || string(text) != no.Printed {
		t.Fatalf("the output is %q, %v", text, err)
	}
	events, err := f.Log(ctx, ledger.LogRequest{})
	check(t, err)
	for _, e := range events.Items {
		if strings.Contains(string(e.Body), "hunter2") {
			t.Errorf("event %d holds the output", e.Seq)
		}
	}

	_, err = f.Redact(ctx, ledger.RedactRequest{ID: output.Digest.String(), Reason: "a key"})
	check(t, err)
	_, _, err = f.OpenContent(ctx, output.Digest.String())
	wantCode(t, err, "redacted")
	if again := f.judge(f.produce("n4", "y"), no); again.Status != "rejected" || again.Verdicts[0].Output.Size != 0 {
		t.Errorf("the same output again gave %+v", again)
	}
	f.WantSound()
}
