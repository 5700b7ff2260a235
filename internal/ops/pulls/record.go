package pulls

import (
	"cmp"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage"
)

// reachedPerEvent keeps an event under the limit of a line.
const reachedPerEvent = 20_000

// RecordPullRequest is what a pull takes. It names an artifact or a veto by its id here, or else by the hash of
// the event that first recorded it. Whatever is here already is passed over.
type RecordPullRequest struct {
	Results    []PulledResult    `json:"results,omitempty"` // parents first
	Fetch      []string          `json:"fetch,omitempty"`   // pulled artifacts whose bytes now come
	Vetoes     []PulledVeto      `json:"vetoes,omitempty"`
	Redactions []PulledRedaction `json:"redactions,omitempty"`
	Files      []op.File         `json:"files,omitempty"` // in any order; work whose bytes are not among them stays unstored
}

// Uploads implements the carrying of files.
func (req RecordPullRequest) Uploads() []op.File { return req.Files }

// A PulledVeto is another ledger's veto, and what it marks.
type PulledVeto struct {
	pulled.First
	Own       string      `json:"own,omitzero"` // its id, if it was made here
	Artifacts []string    `json:"artifacts"`
	Lift      pulled.Line `json:"lift,omitempty"`
}

// Recorded is what a pull changed.
type Recorded struct {
	Artifacts []records.Artifact `json:"artifacts"` // the new work
	Fetched   []string           `json:"fetched"`   // earlier work that now has its bytes
	Vetoes    []records.Remark   `json:"vetoes"`    // those that are new or mark more, as they now stand
	Lifts     []records.Remark   `json:"lifts"`     // the vetoes that their own ledgers have lifted
	Redacted  []Notice           `json:"redacted"`  // work here whose bytes another ledger has erased, and this one has not
}

var Record = op.Def[RecordPullRequest, Recorded]{
	Name: "pull.record", Summary: "Record another ledger's work, vetoes, lifts and redactions, in one change.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req RecordPullRequest) error {
		r := recorder{Writing: w, staged: map[artifact.Digest]storage.Staged{}, stored: map[artifact.Digest]bool{}}
		for _, object := range w.Staged {
			r.staged[object.Content().Digest] = object
		}
		if slices.ContainsFunc(req.Files, func(f op.File) bool { return f.Ref != nil }) {
			return rules.Invalid("a pull's files must have their bytes; leave out those that do not")
		}
		if err := each(req.Results, r.result); err != nil {
			return err
		}
		if err := each(req.Fetch, r.fetch); err != nil {
			return err
		}
		if err := each(req.Redactions, r.redaction); err != nil {
			return err
		}
		return each(req.Vetoes, r.veto)
	},
	Reply: func(v *rules.View, req RecordPullRequest, events []rules.Event) (done Recorded, _ error) {
		var vetoes, lifts []string
		for _, e := range events {
			switch b := e.Content.(type) {
			case pulled.Work:
				a, _ := work.GetArtifact(v, b.Artifact)
				done.Artifacts = append(done.Artifacts, records.ArtifactView(v, a))
			case pulled.Fetched:
				done.Fetched = append(done.Fetched, b.Artifact)
			case pulled.Veto:
				vetoes = append(vetoes, state.MakeID('r', e.Seq))
			case pulled.Reach:
				vetoes = append(vetoes, b.Veto)
			case pulled.Lift:
				lifts = append(lifts, b.Veto)
			}
		}
		done.Vetoes, done.Lifts, done.Redacted = remarks(v, vetoes), remarks(v, lifts), redactionNotices(v, req.Redactions)
		return done, nil
	},
}

func remarks(v *rules.View, ids []string) (all []records.Remark) {
	for _, id := range records.Distinct(ids) {
		r, _ := contest.GetRemark(v, id)
		all = append(all, records.RemarkView(r))
	}
	return all
}

func each[T any](items []T, do func(T) error) error {
	for _, item := range items {
		if err := do(item); err != nil {
			return err
		}
	}
	return nil
}

type recorder struct {
	op.Writing
	staged map[artifact.Digest]storage.Staged
	stored map[artifact.Digest]bool
}

// idOf leaves a hash that is not known as it is, for a rule to refuse.
func idOf(v *rules.View, ref string) string {
	if hash, err := chain.ParseHash(ref); err == nil {
		if id, known := pulled.Find(v, hash); known {
			return id
		}
	}
	return ref
}

func (r recorder) id(ref string) string { return idOf(&r.View, ref) }

func (r recorder) ids(refs []string) []string {
	ids := make([]string, len(refs))
	for i, ref := range refs {
		ids[i] = r.id(ref)
	}
	return records.Distinct(ids)
}

// store reports whether some bytes came or were here, and may be kept.
func (r recorder) store(c artifact.Content) (bool, error) {
	if pulled.Barred(&r.View, c.Digest) {
		return false, nil
	}
	object := r.staged[c.Digest]
	if object == nil {
		return r.holds(c), nil
	}
	if object.Content() != c {
		return false, rules.Refuse("tampered", "the bytes with the digest %.12s have another size or SHA-256 than their record states, so nothing was pulled", c.Digest)
	}
	if !r.stored[c.Digest] {
		r.stored[c.Digest] = true
		r.Store(object)
	}
	return true, nil
}

// holds believes only a stored record, since any other may misstate the size or the SHA-256. To know the
// digest of a private file gives no claim to it.
func (r recorder) holds(c artifact.Content) bool {
	for id := range work.WithDigest(&r.View, c.Digest[:]) {
		if a, _ := work.GetArtifact(&r.View, id); !a.Unstored {
			return a.Content == c && !custody.Dropped(&r.View, c.Digest) && !custody.Private(&r.View, c.Digest)
		}
	}
	return false
}

func (r recorder) fetch(ref string) error {
	a, err := work.GetArtifact(&r.View, r.id(ref))
	if err != nil || !a.Unstored {
		return err
	}
	if came, err := r.store(a.Content); !came {
		return err
	}
	return r.Emit(pulled.Fetched{Artifact: a.ID, Content: a.Content})
}

func (r recorder) veto(v PulledVeto) error {
	ids := r.ids(v.Artifacts)
	id, known := pulled.Find(&r.View, v.Line.Head().Hash)
	if id = cmp.Or(v.Own, id); !known && v.Own == "" {
		if len(ids) == 0 {
			return rules.Invalid("a veto must reach an artifact")
		}
		id = r.NextID('r')
		if err := r.Emit(pulled.Veto{Artifact: ids[0], First: v.First}); err != nil {
			return err
		}
	}
	if len(v.Lift) > 0 && pulled.AwaitsLift(&r.View, id) {
		return r.Emit(pulled.Lift{Veto: id, Line: v.Lift})
	}
	remark, err := contest.GetRemark(&r.View, id)
	if err != nil || remark.Status != contest.Standing {
		return err
	}
	for some := range slices.Chunk(contest.Unreached(&r.View, id, ids), reachedPerEvent) {
		if err := r.Emit(pulled.Reach{Veto: id, Artifacts: some}); err != nil {
			return err
		}
	}
	return nil
}
