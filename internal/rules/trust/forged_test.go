package trust_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/record/record/chain"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/trust"
	"github.com/record/record/internal/storage/signkey"
	"github.com/record/record/ledger"
)

// A scene is a signed ledger, and the keys that a forger may have got hold of.
type scene struct {
	*ledgertest.Ledger
	t                                      *testing.T
	id, result                             string
	ana, recovery, bo, hub, gone, stranger signkey.Key
}

func newScene(t *testing.T) *scene {
	l, root := ledgertest.NewSigned(t)
	s := &scene{Ledger: l, t: t, bo: l.Grant("bo", "write"), hub: l.Grant("hub", "server"), gone: l.Grant("cy", "admin"), stranger: ledgertest.NewKey(t)}
	_, err := l.RevokeTrust(t.Context(), ledger.RevokeTrustRequest{Key: "cy"})
	ledgertest.Check(t, err)
	identity, err := l.Identity(t.Context())
	ledgertest.Check(t, err)
	s.id, s.result = identity.ID, l.Fulfil(l.Take(l.Post("wells")), "412").ID
	s.ana, err = signkey.Load(filepath.Join(os.Getenv("RECORD_CONFIG"), "signing.key"))
	ledgertest.Check(t, err)
	s.recovery, err = signkey.Load(root.RecoveryKey)
	ledgertest.Check(t, err)
	return s
}

func event(name string, key signkey.Key, body rules.Body) chain.Event {
	encoded, _ := json.Marshal(body)
	return chain.Event{Actor: name, Voice: name, Signer: key.Public, Type: body.EventType(), Body: encoded}
}

// sign appends a change whose last event the key signs, whichever signer that names.
func (s *scene) sign(key signkey.Key, events ...chain.Event) {
	for i := range events {
		events[i].Joins = i > 0
	}
	s.ForgeLines(func(e *chain.Event) ([]byte, error) {
		if e.More {
			return chain.FormatLine(e)
		}
		return chain.SignLine(e, s.id, key.Private)
	}, events...)
}

func (s *scene) as(name string, key signkey.Key, body rules.Body) {
	s.sign(key, event(name, key, body))
}

func TestAForgedEventFailsVerifyAndStopsWriters(t *testing.T) {
	seen := actor.Seen{}
	grant := func(s *scene) trust.Granted {
		return trust.Granted{Name: "eve", Key: s.stranger.Public, Role: trust.Admin}
	}
	for name, c := range map[string]struct {
		code, text string
		forge      func(*scene)
	}{
		"no signer":    {"unsigned-event", "names no signer", func(s *scene) { s.Forge(seen) }},
		"no signature": {"bad-signature", "lacks the signature", func(s *scene) { s.ForgeEvents(event("ana", s.ana, seen)) }},
		"no voice": {"unsigned-event", "no voice", func(s *scene) {
			e := event("ana", s.ana, seen)
			e.Voice = ""
			s.sign(s.ana, e)
		}},
		"another's signer": {"bad-signature", "does not match", func(s *scene) { s.sign(s.bo, event("ana", s.ana, seen)) }},
		"another ledger's signature": {"bad-signature", "does not match", func(s *scene) {
			s.id = "scratch"
			s.as("ana", s.ana, seen)
		}},
		"a key that was never granted": {"untrusted-key", "is not granted", func(s *scene) { s.as("ana", s.stranger, seen) }},
		"a revoked key":                {"untrusted-key", "was revoked", func(s *scene) { s.as("cy", s.gone, seen) }},
		"another's name":               {"untrusted-key", "takes the role server", func(s *scene) { s.as("ana", s.bo, seen) }},
		"another's event in one's own change": {"broken-rule", "must go on under the signer", func(s *scene) {
			s.sign(s.bo, event("ana", s.ana, seen), event("bo", s.bo, seen))
		}},
		"a verdict with no signature of its own": {"bad-signature", "lacks the signature", func(s *scene) {
			s.sign(s.bo, event("bo", s.bo, contest.ArtifactConfirmed{Verdict: contest.Verdict{Artifact: s.result}}), event("bo", s.bo, seen))
		}},
		"an event slipped in before an honest change": {"broken-rule", "if, and only if", func(s *scene) {
			s.ForgeLines(func(e *chain.Event) ([]byte, error) {
				if e.More {
					return chain.FormatLine(e)
				}
				return chain.SignLine(e, s.id, s.ana.Private)
			}, event("ana", s.ana, seen), event("ana", s.ana, seen))
		}},
		"done at the end of a change": {"broken-rule", "must have more", func(s *scene) {
			e := event("bo", s.bo, seen)
			e.Done = true
			s.sign(s.bo, e)
		}},
		"a signature with no signer": {"broken-rule", "must name its signer", func(s *scene) { s.sign(s.bo, event("bo", signkey.Key{}, seen)) }},
		"a new root":                 {"untrusted-key", "is not granted", func(s *scene) { s.as("eve", s.stranger, grant(s)) }},
		"a grant by a writer":        {"untrusted-key", "role admin", func(s *scene) { s.as("bo", s.bo, grant(s)) }},
		"a grant by a server":        {"untrusted-key", "role admin", func(s *scene) { s.as("hub", s.hub, grant(s)) }},
		"a vouched grant":            {"untrusted-key", "its own author", func(s *scene) { s.as("bo", s.ana, grant(s)) }},
		"a grant of no key":          {"broken-rule", "ed25519:", func(s *scene) { s.as("ana", s.ana, trust.Granted{Name: "eve", Key: "x", Role: trust.Write}) }},
		"a second recovery key": {"broken-rule", "only the first grant", func(s *scene) {
			g := grant(s)
			g.Recovery = s.gone.Public
			s.as("ana", s.ana, g)
		}},
		"a second revocation":    {"broken-rule", "no key in force", func(s *scene) { s.as("ana", s.ana, trust.Revoked{Key: s.gone.Public}) }},
		"upkeep by a writer":     {"untrusted-key", "role admin", func(s *scene) { s.as("bo", s.bo, custody.LedgerSealed{To: "/elsewhere"}) }},
		"a drop by a writer":     {"untrusted-key", "role admin", func(s *scene) { s.as("bo", s.bo, custody.ObjectsDropped{}) }},
		"work by a recovery key": {"untrusted-key", "only grants and revokes", func(s *scene) { s.as("ana", s.recovery, seen) }},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			c.forge(s)
			if r := s.Audit(); r.OK || r.Faults[0].Code != c.code || !strings.Contains(r.Faults[0].Message, c.text) {
				t.Errorf("got %+v, want %s with %q", r.Faults, c.code, c.text)
			}
			_, err := s.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "more"})
			ledgertest.WantCode(t, err, "damaged")
		})
	}
}

func TestWhatIsWellSignedPasses(t *testing.T) {
	s := newScene(t)
	before := s.Audit().Signed
	s.sign(s.bo, event("bo", s.bo, actor.Seen{}), event("bo", s.bo, actor.Seen{}))
	s.as("dee", s.hub, actor.Seen{})
	if r := s.Audit(); !r.OK || r.Signed.Root != s.ana.Public || r.Signed.ByActor != before.ByActor+2 || r.Signed.Vouched != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestTheFirstGrant(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	key, other := ledgertest.NewKey(t), ledgertest.NewKey(t)
	for text, bodies := range map[string][]rules.Body{
		"has granted no key": {actor.Seen{}},
		"the first grant must": {
			trust.Granted{Name: "ana", Key: key.Public, Role: trust.Admin},
			trust.Granted{Name: "ana", Key: key.Public, Role: trust.Admin, Recovery: key.Public},
			trust.Granted{Name: "ana", Key: key.Public, Role: trust.Write, Recovery: other.Public},
			trust.Granted{Name: "ana", Key: other.Public, Role: trust.Admin, Recovery: key.Public},
			trust.Granted{Name: "bo", Key: key.Public, Role: trust.Admin, Recovery: other.Public},
		},
	} {
		for _, body := range bodies {
			s := &scene{Ledger: ledgertest.New(t), t: t}
			identity, err := s.Identity(t.Context())
			ledgertest.Check(t, err)
			s.id = identity.ID
			s.as("ana", key, body)
			s.WantFault(text)
		}
	}
}

func TestThereIsAlwaysAWayIn(t *testing.T) {
	s := newScene(t)
	ana, rescuer := s.Ledger, s.Signing("ana", s.recovery.File)
	revoke := func(l *ledgertest.Ledger, key signkey.Key) error {
		_, err := l.RevokeTrust(t.Context(), ledger.RevokeTrustRequest{Key: string(key.Public)})
		return err
	}
	grant := func(l *ledgertest.Ledger, key signkey.Key, role string) error {
		_, err := l.GrantTrust(t.Context(), ledger.GrantTrustRequest{Name: "ana", PublicKey: string(key.Public), Role: role})
		return err
	}
	ledgertest.WantCode(t, revoke(ana, s.ana), "last-admin")
	ledgertest.WantCode(t, grant(ana, s.ana, "write"), "last-admin")
	ledgertest.WantCode(t, revoke(ana, s.recovery), "forbidden")
	ledgertest.WantCode(t, grant(ana, s.recovery, "admin"), "forbidden")
	ledgertest.WantCode(t, grant(ana, s.stranger, "recovery"), "forbidden")
	ledgertest.WantCode(t, grant(ana, s.bo, ""), "key-taken")

	ledgertest.Check(t, revoke(rescuer, s.ana))
	ledgertest.WantCode(t, revoke(rescuer, s.recovery), "last-admin")
	ledgertest.Check(t, cmp.Or(grant(rescuer, s.stranger, "admin"), grant(rescuer, ledgertest.NewKey(t), "recovery"), revoke(rescuer, s.recovery)))
	s.Signing("ana", s.stranger.File).Post("after the rescue")
	report, err := s.Verify(t.Context(), ledger.VerifyOptions{SignedBy: string(s.ana.Public)})
	if err != nil || !report.OK {
		t.Errorf("the first root no longer vouches for the ledger: %+v, %v", report.Faults, err)
	}
}
