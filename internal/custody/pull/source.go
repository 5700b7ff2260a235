package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/release"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/engine/views/paths"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/trust"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/storage/signkey"
	"github.com/record/record/internal/text/apierr"
)

// A source is the other ledger, as its checked events tell it. Neither its index nor its server is believed.
type source struct {
	*rules.View
	handle *op.Handle
	origin string

	firsts map[string]pulled.First // by the id of an artifact or a veto
	vetoes []*veto
	byID   map[string]*veto

	redactions []*redaction
	erased     map[artifact.Digest]*redaction

	// earlier is the last event that was pulled from it before, and fits is whether it still has that one.
	earlier chain.Head
	fits    bool

	released []string                   // the files, if it is a release
	leftOut  func(artifact.Digest) bool // nil unless it is one
}

type veto struct {
	id      string
	targets []string
	lift    pulled.Line
}

func tampered(format string, args ...any) error {
	return apierr.New(apierr.Refused, "tampered", "the source does not pass its checks, so nothing was pulled: "+format, args...)
}

func untrusted(format string, args ...any) error {
	return apierr.New(apierr.Refused, "untrusted", format+", so nothing was pulled", args...)
}

// blame words a failure of the source so that it is not taken for one of the ledger here.
func blame(err error) error {
	if errors.Is(err, chain.ErrDamaged) {
		return tampered("%v", err)
	}
	known, ok := errors.AsType[*apierr.Error](op.AsError(err))
	if !ok {
		return err
	}
	message := strings.ReplaceAll(known.Message, "RECORD_KEY", "RECORD_SOURCE_KEY")
	if known.Code == "no-ledger" {
		what, _, _ := strings.Cut(message, "; make ")
		message = what + "; name the release, the folder or the URL to pull from"
	}
	if message == known.Message {
		return err
	}
	return apierr.Caused(known.Unwrap(), known.Class, known.Code, message)
}

// checkRoot holds the source against the root that this user first saw at its place, and under its name, which
// a copy or a release of it has too. A release with no root may be from before the ledger was signed.
func (s *source) checkRoot() (remember func(), err error) {
	root, _ := trust.RootOf(s.View)
	var memories []signkey.RootMemory
	if s.leftOut == nil {
		memories = append(memories, signkey.RootMemoryOf(s.handle.Location()))
	}
	if s.leftOut == nil || root.Key != "" {
		memories = append(memories, signkey.RootMemoryOf("ledger:"+s.origin))
	}
	for _, memory := range memories {
		if remembered := memory.Recall(); remembered != "" && remembered != root.Key {
			return nil, rules.Refuse("root-changed", "nothing was pulled from %s: %s", s.handle.Location(), memory.Changed(remembered, root.Key))
		}
	}
	return func() {
		for _, memory := range memories {
			if root.Key != "" && memory.Recall() == "" {
				memory.Remember(root.Key)
			}
		}
	}, nil
}

// read checks the source and fills the state. recall is told the source's name, and gives earlier.
func (s *source) read(ctx context.Context, key string, recall func(origin string) (chain.Head, error)) error {
	s.View, s.firsts, s.byID = &rules.View{State: state.New(nil)}, map[string]pulled.First{}, map[string]*veto{}
	s.erased = map[artifact.Digest]*redaction{}
	var checks release.VerifyReleaseOptions
	// A blank key, as from an empty file, is a bad one and not none.
	if trimmed := strings.TrimSpace(key); strings.HasPrefix(trimmed, "record") && strings.Contains(trimmed, "+") {
		checks.Trust = trimmed
	} else if key != "" {
		root, err := signkey.ParsePublic(trimmed)
		if err != nil {
			return rules.Invalid("the key to trust: %v", err)
		}
		checks.SignedBy = string(root)
	}
	dir := s.handle.Traits().Address
	if !folder.IsRelease(dir) {
		if checks.Trust != "" {
			return rules.Invalid("that key signs checkpoints and releases, and %s is a ledger; give its root key, which starts with ed25519:", s.handle.Location())
		}
		if err := s.replay(ctx, recall); err != nil {
			return err
		}
		if root, _ := trust.RootOf(s.View); checks.SignedBy != "" && string(root.Key) != checks.SignedBy {
			return untrusted("%s is not signed under the root that was given", s.handle.Location())
		}
		return nil
	}
	checked, err := checkRelease(ctx, dir, checks)
	if err == nil {
		err = s.readRelease(ctx, dir, recall)
	}
	if err == nil && rules.Head(s.State).Hash != checked {
		err = tampered("it changed while it was read")
	}
	return err
}

func (s *source) readRelease(ctx context.Context, dir string, recall func(string) (chain.Head, error)) error {
	if folder.HasExcerpt(dir) {
		return s.recall(dir, recall)
	}
	recorded, err := release.ReadRecorded(ctx, dir)
	if err != nil || recorded == nil {
		return cmp.Or(err, tampered("its chain does not end with a release"))
	}
	s.released, s.leftOut = recorded.IDs(), recorded.LeftOut
	return s.replay(ctx, recall)
}

// checkRelease returns the hash of the last event of a sound release.
func checkRelease(ctx context.Context, dir string, checks release.VerifyReleaseOptions) (chain.Hash, error) {
	report, err := release.VerifyRelease(ctx, dir, checks)
	if err != nil || report.OK {
		return report.Head, err
	}
	fault := report.Faults[0].Message
	if checks.Trust+checks.SignedBy != "" {
		if plain, err := release.VerifyRelease(ctx, dir, release.VerifyReleaseOptions{}); err == nil && plain.OK {
			return report.Head, untrusted("the key that was given does not vouch for the release (%s)", fault)
		}
	}
	return report.Head, tampered("%s", fault)
}

// replay holds every event against its hash, its link, its signature and its rule.
func (s *source) replay(ctx context.Context, recall func(string) (chain.Head, error)) error {
	tip, err := s.handle.Place().Pin(ctx)
	if err = cmp.Or(err, tip.Damage); err != nil {
		return err
	}
	var head chain.Head
	for line, err := range replay.Lines(ctx, s.handle.Place(), 1, tip.Head.Seq, replay.Signatures) {
		if err != nil {
			return err
		}
		if err = cmp.Or(line.Broken, line.Unreadable, line.Forged); err == nil && !line.Follows(head) {
			err = errors.New("it does not follow the one before it")
		}
		if err == nil {
			err = rulebook.Apply(s.State, line.Event)
		}
		if errors.Is(err, chain.ErrNewer) && line.Broken == nil {
			return fmt.Errorf("event %d of %s: %w", line.Seq, s.handle.Location(), err)
		} else if err != nil {
			return tampered("event %d: %v", head.Seq+1, err)
		}
		paths.Apply(s.State, &line.Event)
		s.Keep()
		if err := s.note(&line.Event, line.Text, recall); err != nil {
			return err
		}
		if head = line.Head; line.More && head == tip.Head {
			return tampered("it ends in the middle of a change")
		}
		if head.Seq%4096 == 0 {
			s.handle.Options().Progress("checking the source", int64(head.Seq), int64(tip.Head.Seq))
		}
	}
	if head != tip.Head || head.Seq == 0 {
		return tampered("its events do not lead to its last one")
	}
	// An old release may end before what was pulled since.
	s.Now, s.fits = rules.At(tip.Now), s.fits || s.leftOut != nil && head.Seq < s.earlier.Seq
	return nil
}

// recall reads a release's excerpt, which need not hold the event that was pulled last.
func (s *source) recall(dir string, recall func(string) (chain.Head, error)) error {
	x, err := excerpt.ReadFolder(dir)
	if err != nil {
		return err
	}
	excerpt.Recall(s.State, x.Events, x.Published.Summary)
	names, holdsEarlier := x.Names(), false
	s.released, s.leftOut = x.Published.IDs(), func(d artifact.Digest) bool { return names[d] == "" }
	for i := range x.Events {
		if err := s.note(&x.Events[i], x.Lines[i], recall); err != nil {
			return err
		}
		holdsEarlier = holdsEarlier || x.Events[i].Seq == s.earlier.Seq
	}
	s.Now, s.fits = rules.At(x.Opening.Time), s.fits || !holdsEarlier
	return nil
}

// note keeps the lines that travel.
func (s *source) note(e *rules.Event, text []byte, recall func(string) (chain.Head, error)) (err error) {
	own := func() pulled.First { return pulled.First{Ledger: s.origin, Line: pulled.Cut(text)} }
	switch b := e.Content.(type) {
	case rules.LedgerCreated:
		s.origin = "record/" + b.ID
		s.earlier, err = recall(s.origin)
	case work.ArtifactSubmitted:
		s.firsts[state.MakeID('a', e.Seq)] = own()
	case pulled.Work:
		b.Via = s.origin
		s.firsts[b.Artifact] = b.First
	case contest.ArtifactVetoed:
		s.addVeto(e.Seq, own(), b.Artifact)
	case pulled.Veto:
		b.Via = s.origin
		s.addVeto(e.Seq, b.First, b.Artifact)
	case pulled.Reach:
		if v := s.byID[b.Veto]; v != nil {
			v.targets = append(v.targets, b.Artifacts...)
		}
	case pulled.Lift:
		if v := s.byID[b.Veto]; v != nil {
			v.lift = b.Line
		}
	case contest.VetoLifted:
		if v := s.byID[b.Veto]; v != nil && s.firsts[v.id].Via == "" {
			v.lift = own().Line
		}
	case custody.ArtifactRedacted:
		s.addRedaction(b.Digest, own())
	case pulled.Redaction:
		if a, err := work.GetArtifact(s.View, b.Artifact); err == nil {
			b.Via = s.origin
			s.addRedaction(a.Digest, b.First)
		}
	case contest.NeedResolved:
		s.noteResolution(b, own().Line)
	}
	s.fits = s.fits || s.origin != "" && (s.earlier.Seq == 0 || s.earlier == e.Head)
	return err
}

func (s *source) addVeto(seq uint64, first pulled.First, target string) {
	v := &veto{id: contest.RemarkAt(seq), targets: []string{target}}
	s.vetoes, s.byID[v.id], s.firsts[v.id] = append(s.vetoes, v), v, first
}

// noteResolution makes a resolution the lift of the source's own vetoes that it ended. A replayed state is
// as of this event. An excerpt's is as of its release, so there the resolution must be of the veto's need.
func (s *source) noteResolution(b contest.NeedResolved, line pulled.Line) {
	inExcerpt := rules.Head(s.State).Seq > line.Head().Seq
	for _, v := range s.vetoes {
		if v.lift != nil || s.firsts[v.id].Via != "" {
			continue
		}
		if r, _ := contest.GetRemark(s.View, v.id); r.Status == contest.Lifted && (!inExcerpt || r.Need == b.Need) {
			v.lift = line
		}
	}
}

// spreadVetoes adds to each veto's targets the other records that it marks in the source.
func (s *source) spreadVetoes() {
	for a := range work.Artifacts.Under(s.State, "") {
		if !contest.MarksOf(s.View, a.ID).Vetoed() {
			continue
		}
		// An excerpt lists a veto under all that it marks, and has no objections.
		marking := contest.Objections(s.View, a)
		for r := range contest.About(s.View, a.ID) {
			marking = append(marking, r)
		}
		for _, r := range marking {
			if v := s.byID[r.ID]; v != nil && r.Status == contest.Standing {
				v.targets = append(v.targets, a.ID)
			}
		}
	}
}

// gives reports whether the source has an artifact's bytes, and may hand them on.
func (s *source) gives(a work.Artifact) bool {
	if s.erased[a.Digest] != nil || custody.Private(s.View, a.Digest) {
		return false
	}
	if s.leftOut != nil {
		return !s.leftOut(a.Digest)
	}
	return custody.Stored(s.View, a.Digest)
}
