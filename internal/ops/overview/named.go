package overview

import (
	"encoding/hex"
	"iter"
	"slices"
	"strings"

	"github.com/record/record/internal/engine/views/search"
	"github.com/record/record/internal/ops/agreements"
	"github.com/record/record/internal/ops/messages"
	"github.com/record/record/internal/ops/missions"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/mail"
	"github.com/record/record/internal/rules/scope"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// named yields what a search names outright: the thing with that id, the mission of that name, and
// the records whose digest starts so.
func named(v *rules.View, words string) iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		ref := records.CleanID(words)
		if hit, ok := withID(v, ref); ok && !yield(hit) {
			return
		}
		if m, err := missions.MissionByRef(v, words); err == nil && !yield(Hit{ID: m.ID, Kind: "mission", Status: m.Status, Actor: m.Actor, Time: m.Started, Text: m.Name}) {
			return
		}
		for id := range withDigest(v, ref) {
			if hit, _ := withID(v, id); !yield(hit) {
				return
			}
		}
	}
}

func withID(v *rules.View, id string) (Hit, bool) {
	if state.Seq(id) == 0 {
		return Hit{}, false
	}
	switch id[0] {
	case 'n', 'a', 'r':
		if h := search.MadeAt(v, state.Seq(id)); h.ID == id {
			return hitView(v, h), true
		}
	case 'c':
		k, err := work.GetClaim(v, id)
		n, _ := work.GetNeed(v, k.Need)
		return Hit{ID: id, Kind: "claim", Status: k.Status, Need: records.IDInSight(v, k.Need), Actor: k.Actor, Time: k.Granted.Std(), Text: n.Subject}, err == nil
	case 'i':
		list, _ := work.GetList(v, id)
		k, _ := work.GetClaim(v, list.Claim)
		n, _ := work.GetNeed(v, k.Need)
		return Hit{ID: id, Kind: "step", Status: k.Status, Need: k.Need, Actor: k.Actor, Time: k.Granted.Std(), Text: n.Subject}, list.Command != ""
	case 's':
		s, err := scope.Get(v, id)
		return Hit{ID: id, Kind: "scope", Status: s.Status, Need: s.Need, Actor: s.Actor, Time: s.Since.Std(), Text: s.What}, err == nil
	case 'g':
		if g, err := agreement.Stored(v, id); err == nil {
			view := agreements.AgreementView(v, g)
			return Hit{ID: id, Kind: "agreement", Status: view.Status, Actor: view.Author, Text: view.Text}, true
		}
	case 'q', 't':
		if m, err := mail.Get(v, id); err == nil {
			view := messages.MessageView(v, m)
			return Hit{ID: id, Kind: map[byte]string{'q': "question", 't': "message"}[id[0]], Status: view.Status, Actor: view.From, Time: view.Sent, Text: view.Text}, true
		}
	}
	return Hit{}, false
}

// withDigest yields, newest first, the artifacts whose BLAKE3 starts with ref, and then those whose SHA-256 does.
func withDigest(v *rules.View, ref string) iter.Seq[string] {
	return func(yield func(string) bool) {
		digits := strings.TrimPrefix(strings.TrimPrefix(ref, "blake3:"), "sha256:")
		if len(digits) < records.ShortestDigest || len(digits) > 64 || strings.Trim(digits, "0123456789abcdef") != "" {
			return
		}
		start, _ := hex.DecodeString(digits[:len(digits)&^1])
		for _, id := range slices.SortedFunc(work.WithDigest(v, start), func(a, b string) int { return int(state.Seq(b)) - int(state.Seq(a)) }) {
			if a, _ := work.GetArtifact(v, id); strings.HasPrefix(a.Digest.String(), digits) && !yield(id) {
				return
			}
		}
		search.WithSHA256(v, digits)(yield)
	}
}
