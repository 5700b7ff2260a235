package excerpt

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/record/record/internal/engine/views"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/trust"
	"github.com/record/record/internal/rules/work"
)

// OtherAttempts is the attribute in which a recalled need counts the claims that its excerpt leaves out.
const OtherAttempts = "other attempts"

// unstated is the status of what neither an excerpt nor its summary says the end of.
const unstated = "unstated"

// Recall fills an empty state with an excerpt's events, standing as the summary says. It runs no rule. A
// link is kept only if it leads to something that is there and makes no cycle, so no excerpt can make a reader
// loop or fail.
func Recall(s *state.State, events []rules.Event, summary publish.Summary) {
	r := recalling{artifacts: map[string]publish.ArtifactStanding{}, needs: map[string]publish.NeedStanding{}, inForce: map[string][]string{}, known: map[string]bool{}, verdicts: map[[2]string]string{}}
	for _, a := range summary.Artifacts {
		r.artifacts[a.ID] = a
		for _, id := range a.Remarks {
			r.inForce[id] = append(r.inForce[id], a.ID)
		}
	}
	for _, n := range summary.Needs {
		r.needs[n.ID] = n
	}
	for _, e := range events {
		r.Context = contextOf(s, &e)
		if e.Sig == nil {
			e.Signer = "" // the signature that covers it is not here
		}
		e.Content = r.recall(e.Content)
		views.Apply(s, &e)
		rules.Skip(s, e.Event)
		s.Keep()
	}
}

func contextOf(s *state.State, e *rules.Event) *rules.Context {
	return &rules.Context{View: rules.View{State: s, Now: rules.At(e.Time)}, Seq: e.Seq, Author: rules.Author{Actor: e.Actor, Vouched: e.Voice}, Signer: e.Signer}
}

type recalling struct {
	*rules.Context
	artifacts map[string]publish.ArtifactStanding
	needs     map[string]publish.NeedStanding
	inForce   map[string][]string  // the artifacts that each remark stands against, or for
	known     map[string]bool      // the needs, claims, lists and artifacts so far
	verdicts  map[[2]string]string // the last on each artifact by each actor
}

// recall returns the body without its dangling links, or nil if the views are to see only who signed it.
func (r *recalling) recall(body rules.Body) rules.Body {
	switch b := body.(type) {
	case rules.LedgerCreated, rules.LedgerUpgraded, trust.Granted, trust.Revoked:
		_ = b.Admit(r.Context) // an excerpt holds all of these, and they rest on no other event
	case work.NeedPosted:
		return r.need(b)
	case work.ClaimGranted:
		if r.has('n', b.Need) {
			work.RecallClaim(r.Context, work.Claim{ClaimGranted: b, ID: r.made('c'), Author: r.Author, Granted: r.Now, Status: unstated})
		}
	case work.InputsListed:
		b.Inputs, b.Extends, b.Command = r.some('a', b.Inputs), r.one('i', b.Extends), r.one('a', b.Command)
		b.Places = slices.DeleteFunc(slices.Clone(b.Places), func(p work.Place) bool { return !r.has('a', p.Artifact) || !work.ValidPath(p.Path) })
		work.RecallList(r.Context, b)
		r.made('i')
		return b
	case work.ArtifactSubmitted:
		return r.artifact(b)
	case foreign.ParentsLinked:
		if r.has('a', b.Child) || r.has('i', b.Child) {
			b.Add = r.some('a', b.Add)
			b.Recall(r.Context)
		}
	case pulled.Work:
		if r.has('a', b.Artifact) {
			return b
		}
	case pulled.Fetched:
		if b.Admit(r.Context) == nil { // it rests on its artifact alone
			return b
		}
	case custody.ArtifactRedacted:
		b.Recall(r.Context)
	default:
		if r.remark(body) {
			return body
		}
	}
	return nil
}

func (r *recalling) made(letter byte) string {
	id := r.NewID(letter)
	r.known[id] = true
	return id
}

func (r *recalling) has(letter byte, id string) bool { return r.known[id] && id[0] == letter }

func (r *recalling) one(letter byte, id string) string {
	if r.has(letter, id) {
		return id
	}
	return ""
}

func (r *recalling) some(letter byte, ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !r.has(letter, id) })
}

func (r *recalling) need(b work.NeedPosted) rules.Body {
	b.Parent, b.After, b.Mission = cmp.Or(r.one('n', b.Parent), r.one('a', b.Parent)), r.some('n', b.After), ""
	b.Payload = r.some('a', b.Payload)
	id := r.made('n')
	stated := r.needs[id]
	if stated.OtherAttempts > 0 {
		attrs := map[string]string{}
		maps.Copy(attrs, b.Attrs)
		attrs[OtherAttempts], b.Attrs = strconv.Itoa(stated.OtherAttempts), attrs
	}
	n := work.Need{NeedPosted: b, ID: id, Actor: r.Actor, Posted: r.Now, Status: cmp.Or(stated.Status, unstated), ParkAt: b.Attempts}
	if n.Done() {
		n.DoneAt = r.Seq
	}
	work.RecallNeed(r.Context, n, stated.Results)
	return b
}

// claimAfter gives the status in which an artifact with a status leaves its claim.
var claimAfter = map[string]string{
	work.Accepted: work.Fulfilled, contest.Superseded: work.Fulfilled, work.Failed: work.Failed, work.Pending: work.Pending, work.Rejected: work.Rejected,
}

func (r *recalling) artifact(b work.ArtifactSubmitted) rules.Body {
	if k, _ := work.Claims.Get(r.State, state.ID(b.Claim)); k.ID == "" || k.Need != b.Need || b.Part < 0 || uint64(b.Part) > r.Seq {
		return nil
	}
	b.Parents, b.Inputs = r.some('a', b.Parents), r.one('i', b.Inputs)
	if !work.ValidPath(b.Path) {
		b.Path = ""
	}
	a := work.Artifact{ArtifactSubmitted: b, ID: r.made('a'), Author: r.Author, Time: r.Now}
	stated := r.artifacts[a.ID]
	a.Status, a.Replicates = cmp.Or(stated.Status, unstated), stated.Replicates
	work.RecallArtifact(r.Context, a, claimAfter[a.Status])
	if slices.Contains(stated.Marks, work.Held) {
		work.RecallHold(r.Context, a.Need)
	}
	contest.RecallMarks(r.Context, a.ID, stated.Marks)
	return b
}

// remark reports whether the event made one.
func (r *recalling) remark(body rules.Body) bool {
	switch b := body.(type) {
	case contest.ArtifactConfirmed:
		return r.verdict(contest.Confirm, b.Verdict)
	case contest.ArtifactDisputed:
		return r.verdict(contest.Dispute, b.Verdict)
	case contest.ArtifactVetoed:
		return r.say(contest.Remark{Word: contest.Veto, Artifact: b.Artifact, Text: b.Reason, Source: b.Source})
	case contest.VetoLifted:
		r.end(b.Veto, contest.Lifted, b.Reason)
	case pulled.Veto:
		first, _ := b.Line.Read()
		veto, ok := first.Content.(contest.ArtifactVetoed)
		r.Author = contest.AuthorAfar(b.Ledger, first.Actor)
		return ok && r.say(contest.Remark{Word: contest.Veto, Artifact: b.Artifact, Text: veto.Reason, Source: veto.Source, Ledger: b.Ledger})
	case contest.ArtifactPruned:
		return r.say(contest.Remark{Word: contest.Prune, Artifact: b.Artifact, Text: b.Reason})
	case contest.ArtifactGrafted:
		if r.has('a', b.Artifact) && r.has('a', b.Original) && state.ByAge(b.Original, b.Artifact) < 0 && !foreign.WouldLoop(&r.View, b.Artifact, []string{b.Original}) {
			contest.RecallGraft(r.Context, b.Artifact, b.Original)
		}
		return r.say(contest.Remark{Word: contest.Graft, Artifact: b.Artifact, Text: b.Reason, Related: []string{b.Original, b.Onto}})
	case contest.ArtifactMerged:
		return len(b.Of) == 2 && r.say(contest.Remark{Word: contest.Merge, Artifact: b.Artifact, Text: b.Reason, Related: work.WithList(b.Of, b.Base)})
	case contest.NeedResolved:
		if r.has('n', b.Need) {
			contest.RecallRemark(r.Context, r.stamped(contest.Remark{Word: contest.Resolve, Need: b.Need, Artifact: b.Pick, Text: b.Reason}), b.Need, b.Pick)
			return true
		}
	case mission.Judged:
		r.judged(b)
	}
	return false
}

func (r *recalling) stamped(remark contest.Remark) contest.Remark {
	remark.ID, remark.Status, remark.Author, remark.Time = contest.RemarkAt(r.Seq), contest.Standing, r.Author, r.Now
	return remark
}

// say stores a judgement. One that is no longer in force was lifted, unless a later event says more.
func (r *recalling) say(remark contest.Remark) bool {
	a, err := work.GetArtifact(&r.View, remark.Artifact)
	remark = r.stamped(remark)
	subjects := r.inForce[remark.ID]
	if remark.Need = a.Need; len(subjects) == 0 {
		if err != nil {
			return false
		}
		remark.Status, subjects = contest.Lifted, []string{a.ID}
	}
	contest.RecallRemark(r.Context, remark, subjects...)
	return true
}

func (r *recalling) verdict(word string, b contest.Verdict) bool {
	stance := [2]string{b.Artifact, r.Actor}
	r.end(r.verdicts[stance], contest.Replaced, "")
	r.verdicts[stance] = contest.RemarkAt(r.Seq)
	return r.say(contest.Remark{Word: word, Artifact: b.Artifact, Text: b.Reason, Source: b.Source})
}

func (r *recalling) end(id, status, reason string) {
	if remark, err := contest.GetRemark(&r.View, id); err == nil && r.inForce[id] == nil {
		remark.Status, remark.EndedBy, remark.Ended, remark.EndReason = status, r.Actor, r.Now, reason
		contest.RecallRemark(r.Context, remark)
	}
}

// Judge is the word of a remark that stands for a gate's event, since an excerpt holds no mission.
const Judge = "judge"

func (r *recalling) judged(b mission.Judged) {
	remark := contest.Remark{Word: Judge, Text: b.Status}
	for _, v := range b.Verdicts {
		if remark.Text += "; " + v.Verifier; v.Pass {
			remark.Text += ": pass"
		} else {
			remark.Text += ": fail, " + v.Reason
		}
	}
	var files []string
	for _, a := range work.Files(&r.View, b.Result) {
		remark.Need, remark.Artifact, files = a.Need, cmp.Or(remark.Artifact, a.ID), append(files, a.ID)
	}
	if len(files) > 0 {
		contest.RecallRemark(r.Context, r.stamped(remark), files...)
	}
}
