package rules_test

import (
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

var (
	start   = time.Date(2026, 12, 25, 10, 0, 0, 0, time.UTC)
	content = artifact.Content{Digest: artifact.Digest{1}, SHA256: artifact.Digest{2}, Size: 3}
	created = rules.LedgerCreated{Format: 1, ID: "test", Pressure: rules.ByUrgency}
	need    = work.NeedPosted{Kind: "count", Subject: "words", Urgency: 3, Attempts: 1}
	grant   = work.ClaimGranted{Need: "n2", TokenHash: work.HashToken("first"), Expires: rules.At(start.Add(time.Minute))}
	result  = work.ArtifactSubmitted{Status: work.Accepted, Record: artifact.Record{Need: "n2", Claim: "c4", TokenHash: grant.TokenHash, Content: content}}
	// opening makes the needs n2 and n3, and the claim c4 on n2.
	opening = []any{created, need, need, grant}
)

func with[T any](value T, change func(*T)) T {
	change(&value)
	return value
}

func event(body rules.Body) chain.Event {
	encoded, _ := json.Marshal(body)
	return chain.Event{Actor: "ana", Type: body.EventType(), Body: encoded}
}

func more(body rules.Body) chain.Event {
	return with(event(body), func(e *chain.Event) { e.More = true })
}

// wantRefusal plays bodies, events, steps of the clock, and changes to n2 such as other subjects
// make. All but the last must be admitted.
func wantRefusal(t *testing.T, text string, steps ...any) *state.State {
	t.Helper()
	s, now := state.New(nil), start
	for i, step := range steps {
		var e chain.Event
		switch step := step.(type) {
		case time.Duration:
			now = now.Add(step)
			continue
		case func(*work.Need):
			n, _ := work.Needs.Get(s, state.ID("n2"))
			work.Needs.Put(s, state.ID("n2"), with(n, step))
			continue
		case rules.Body:
			e = event(step)
		case chain.Event:
			e = step
		}
		e.Seq, e.Time = rules.Head(s).Seq+1, now
		decoded, err := rulebook.Decode(e)
		if err == nil {
			err = rulebook.Apply(s, decoded)
		}
		if last := i == len(steps)-1; (err != nil) != last || (last && !strings.Contains(err.Error(), text)) {
			t.Errorf("step %d of %d gave %v; want only the last refused, with %q", i+1, len(steps), err, text)
			break
		}
	}
	return s
}

func refusedAfterOpening(t *testing.T, text string, steps ...any) *state.State {
	t.Helper()
	return wantRefusal(t, text, append(opening[:len(opening):len(opening)], steps...)...)
}

func TestKernelRefusals(t *testing.T) {
	type settings = rules.LedgerCreated
	wantRefusal(t, "must be ledger.created", need)
	wantRefusal(t, "needs upgrading", with(created, func(b *settings) { b.Format = rules.Format + 1 }))
	wantRefusal(t, "no format 0", with(created, func(b *settings) { b.Format = 0 }))
	wantRefusal(t, "the pressure must be", with(created, func(b *settings) { b.Pressure = "luck" }))
	wantRefusal(t, "ledger id is missing", with(created, func(b *settings) { b.ID = "" }))

	refusedAfterOpening(t, "only the first event may be", created)
	refusedAfterOpening(t, "needs upgrading", rules.LedgerUpgraded{Format: rules.Format + 1})
	refusedAfterOpening(t, "no upgrade", rules.LedgerUpgraded{Format: 1})
	refusedAfterOpening(t, "actor is missing", with(event(need), func(e *chain.Event) { e.Actor = " " }))
	refusedAfterOpening(t, "must be one line", with(event(need), func(e *chain.Event) { e.Actor = "a\nb" }))
	refusedAfterOpening(t, "unknown event type", with(event(need), func(e *chain.Event) { e.Type = "need.wished" }))
	refusedAfterOpening(t, "unknown field", with(event(need), func(e *chain.Event) { e.Body = []byte(`{"colour":1}`) }))
	refusedAfterOpening(t, "malformed", with(event(need), func(e *chain.Event) { e.Body = []byte(`{"kind":1}`) }))
	refusedAfterOpening(t, "over the limit", with(need, func(b *work.NeedPosted) { b.Subject = strings.Repeat("x", rules.MaxText+1) }))

	once := with(event(need), func(e *chain.Event) { e.Request = chain.Request{ID: "r1", Digest: chain.Hash{1}} })
	refusedAfterOpening(t, "used for another request", once, once)
	refusedAfterOpening(t, "only the first event", more(need), once)
	refusedAfterOpening(t, "request id is missing", with(once, func(e *chain.Event) { e.Request.ID = "" }))

	first := with(result, func(b *work.ArtifactSubmitted) { b.Part, b.Parts = 1, 2 })
	refusedAfterOpening(t, "must go on with", first)
	if s := refusedAfterOpening(t, "must go on with", more(first), need); rules.EndRequest(s, &chain.Event{}) == nil {
		t.Error("a writer may end a change between files that were submitted together")
	}
}

func TestNeedRefusals(t *testing.T) {
	for text, change := range map[string]func(*work.NeedPosted){
		"must have a subject":      func(b *work.NeedPosted) { b.Subject = " " },
		"from 1 to 5":              func(b *work.NeedPosted) { b.Urgency = 6 },
		"the attempts must be":     func(b *work.NeedPosted) { b.Attempts = 0 },
		"listed twice":             func(b *work.NeedPosted) { b.After = []string{"n2", "n2"} },
		`no need "n9"`:             func(b *work.NeedPosted) { b.After = []string{"n9"} },
		`no need or artifact "c4"`: func(b *work.NeedPosted) { b.Parent = "c4" },
		"the kind is missing":      func(b *work.NeedPosted) { b.Kind = "" },
		"must be one line":         func(b *work.NeedPosted) { b.Owner = " ben" },
	} {
		refusedAfterOpening(t, text, with(need, change))
	}
	imported := with(need, func(b *work.NeedPosted) { b.Origin = "run/1" })
	refusedAfterOpening(t, "recorded already", imported, imported)
	refusedAfterOpening(t, "only a parked need", work.NeedReopened{Need: "n3"})
	refusedAfterOpening(t, `no need "n9"`, work.NeedReopened{Need: "n9"})
}

func TestClaimRefusals(t *testing.T) {
	type granted = work.ClaimGranted
	on := func(need string) granted {
		return granted{Need: need, TokenHash: work.HashToken("second"), Expires: rules.At(start.Add(time.Hour))}
	}
	refusedAfterOpening(t, "live claim already", on("n2"))
	refusedAfterOpening(t, `no need "n9"`, on("n9"))
	refusedAfterOpening(t, "is parked after", time.Minute, on("n2"))
	refusedAfterOpening(t, "fulfilled already", result, on("n2"))
	refusedAfterOpening(t, "a lease must last", time.Hour, on("n3"))
	refusedAfterOpening(t, "waits for n2", with(need, func(b *work.NeedPosted) { b.After = []string{"n2"} }), on("n5"))
	refusedAfterOpening(t, "reserved for ben", with(need, func(b *work.NeedPosted) { b.Owner = "ben" }), on("n5"))
	refusedAfterOpening(t, "no result to contest", with(on("n3"), func(b *granted) { b.Contest = true }))
	refusedAfterOpening(t, "must have a token", with(on("n3"), func(b *granted) { b.TokenHash = artifact.Digest{} }))
	refusedAfterOpening(t, "issued before", with(on("n3"), func(b *granted) { b.TokenHash = grant.TokenHash }))

	type renewed = work.ClaimRenewed
	renewal := renewed{Claim: "c4", TokenHash: grant.TokenHash, Expires: rules.At(start.Add(time.Hour))}
	refusedAfterOpening(t, "no longer live", time.Minute, renewal)
	refusedAfterOpening(t, "a lease must last", with(renewal, func(b *renewed) { b.Expires = rules.At(start.AddDate(2, 0, 0)) }))
	refusedAfterOpening(t, "token is missing", with(renewal, func(b *renewed) { b.TokenHash = artifact.Digest{} }))
	refusedAfterOpening(t, "never issued", with(renewal, func(b *renewed) { b.TokenHash = work.HashToken("guess") }))
	refusedAfterOpening(t, "issued for c4", on("n3"), with(renewal, func(b *renewed) { b.Claim = "c5" }))
	refusedAfterOpening(t, "no plain decimal", work.ClaimReleased{Claim: "c4", TokenHash: grant.TokenHash, Cost: "-1"})

	refusedAfterOpening(t, "needs a reason", work.ClaimRevoked{Claim: "c4"})
	refusedAfterOpening(t, `no claim "c9"`, work.ClaimRevoked{Claim: "c9", Reason: "stuck"})
	refusedAfterOpening(t, "no live claim", result, work.ClaimRevoked{Claim: "c4", Reason: "stuck"})
	refusedAfterOpening(t, "no lease that is overdue", work.ClaimLapsed{Claim: "c4"})
}

func TestRefusalsThatOtherSubjectsBringAbout(t *testing.T) {
	hold := func(n *work.Need) { n.Hold = work.Hold{By: "ben", Until: rules.At(start.Add(time.Hour))} }
	refusedAfterOpening(t, "on hold by ben", hold, work.ClaimRevoked{Claim: "c4", Reason: "stuck"})
	refusedAfterOpening(t, "on hold by ben", hold, time.Minute, work.NeedReopened{Need: "n2"})
	wantRefusal(t, "awaits the gate", created, need, func(n *work.Need) { n.Status = work.Pending }, grant)
}

func TestArtifactRefusals(t *testing.T) {
	type submitted = work.ArtifactSubmitted
	for text, change := range map[string]func(*submitted){
		"it has no need":          func(b *submitted) { b.Need = "" },
		"it has no token":         func(b *submitted) { b.TokenHash = artifact.Digest{} },
		"never issued for n3":     func(b *submitted) { b.Need = "n3" },
		"there is no mode":        func(b *submitted) { b.Mode, b.Status = "lucky", "lucky" },
		"must give a reason":      func(b *submitted) { b.Mode, b.Status = work.Failed, work.Failed },
		"needs its source":        func(b *submitted) { b.Answer = "42" },
		"listed twice":            func(b *submitted) { b.Parents = []string{"a9", "a9"} },
		`no artifact "a9"`:        func(b *submitted) { b.Parents = []string{"a9"} },
		"must be one line":        func(b *submitted) { b.Type = "a\nb" },
		"there is no file 1 of 1": func(b *submitted) { b.Part, b.Parts = 1, 1 },
		"must follow each other":  func(b *submitted) { b.Part, b.Parts = 2, 2 },
		"must say something":      func(b *submitted) { b.Findings = []gate.Finding{{}} },
	} {
		refusedAfterOpening(t, text, with(result, change))
	}
	refusedAfterOpening(t, "must be lease-lost", time.Minute, result)
	// A lapse that an event relied on stands, though the clock steps back.
	refusedAfterOpening(t, "must be lease-lost", time.Minute, work.ClaimLapsed{Claim: "c4"}, -time.Minute, result)
}

func TestCustodyRefusals(t *testing.T) {
	partial := with(result, func(b *work.ArtifactSubmitted) { b.Mode, b.Status = work.Partial, work.Partial })
	redaction := custody.ArtifactRedacted{Digest: content.Digest, Reason: "leaked"}
	refusedAfterOpening(t, "no artifact with the digest", redaction)
	refusedAfterOpening(t, "must give a reason", partial, custody.ArtifactRedacted{Digest: content.Digest})
	refusedAfterOpening(t, "were redacted", partial, redaction, redaction)
	refusedAfterOpening(t, "were redacted", partial, redaction, result)

	seal := custody.LedgerSealed{To: "/srv/a"}
	refusedAfterOpening(t, "must say where", custody.LedgerSealed{})
	refusedAfterOpening(t, "takes no writes", seal, result)
	refusedAfterOpening(t, "takes no writes", seal, custody.LedgerSealed{To: "/srv/b"})
	refusedAfterOpening(t, "not sealed for a move", seal, custody.LedgerResumed{At: "/srv/b"})
	refusedAfterOpening(t, "not sealed for a move", seal, custody.LedgerResumed{At: seal.To}, result, custody.LedgerResumed{At: seal.To})
}
