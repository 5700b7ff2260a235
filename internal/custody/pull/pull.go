// Package pull takes another ledger's finished work, and its vetoes, into a ledger. docs/reference/pull.md
// has the rules.
package pull

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pulls"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// askedAtOnce is how many events one request asks about.
const askedAtOnce = 10_000

// Options say what to take, and whom to trust. Each may be left zero.
type Options struct {
	// IDs are the source's artifacts or needs, and Paths its files or folders, from its workspace's top. With
	// neither, a pull takes a release's files, or all of a ledger's accepted work.
	IDs, Paths []string
	// Trust is the root key of a signed source, or the key that signed a release.
	Trust string
	// Ref leaves the bytes behind. A later pull without it fetches them.
	Ref bool
	// Key is for a source behind a server. The default is RECORD_SOURCE_KEY.
	Key string
}

// Pulled is what a pull found, and what it changed.
type Pulled struct {
	Source  string `json:"source"`  // the other ledger, as record/ID
	Trusted bool   `json:"trusted"` // the key that was given vouches for it
	pulls.Recorded
	Known     int      `json:"known"`     // the chosen artifacts that were here already
	Gated     []string `json:"gated"`     // the source's ids of work that rests on a result which has not passed its gate
	Doubted   []Notice `json:"doubted"`   // work here with marks in the source that do not travel
	Unfetched []Notice `json:"unfetched"` // chosen work that was here without its bytes, and stays so
}

// A Notice is something that the source says of an artifact here.
type Notice = pulls.Notice

// Pull is described at ledger.Ledger.Pull.
func Pull(ctx context.Context, l *op.Handle, location string, options Options) (Pulled, error) {
	if rules.Blank(location) {
		return Pulled{}, op.AsError(rules.Invalid("name the release, the folder or the URL to pull from"))
	}
	theirs := l.Options()
	// A blank key stands for none. An empty one would send RECORD_KEY, which is for another server.
	theirs.Key, theirs.Actor, theirs.Notify = cmp.Or(options.Key, os.Getenv("RECORD_SOURCE_KEY"), " "), "", nil
	from, err := op.Open(ctx, location, theirs)
	if err != nil {
		return Pulled{}, op.AsError(blame(err))
	}
	defer from.Close()
	p := &pulling{source: &source{handle: from}, ledger: l, options: options, here: map[string]pulls.PulledAs{}}
	done, err := p.run(ctx)
	if err != nil {
		return Pulled{}, op.AsError(err)
	}
	return done, nil
}

type pulling struct {
	*source
	ledger  *op.Handle
	options Options
	here    map[string]pulls.PulledAs // by the source's ids
	own     map[string]bool           // those of them that were first recorded here
	cargo   cargo
}

func (p *pulling) run(ctx context.Context) (done Pulled, err error) {
	var failedHere error
	err = p.read(ctx, p.options.Trust, func(origin string) (chain.Head, error) {
		var found pulls.KnownWork
		found, failedHere = pulls.Find.Call(ctx, p.ledger, pulls.FindPulledRequest{Ledger: origin})
		return chain.Head{Seq: found.Latest, Hash: found.Hash}, failedHere
	})
	if err != nil {
		return done, cmp.Or(failedHere, blame(err))
	}
	rememberRoot, err := p.checkRoot()
	if err != nil {
		return done, err
	}
	if !p.fits {
		return done, rules.Refuse("diverged", "%s lacks its event %d as that was pulled before, so it was cut or rewritten, or is an old copy; nothing was pulled", p.handle.Location(), p.earlier.Seq)
	}
	rememberRoot()
	chosen, gated, err := p.choose(p.options)
	if err != nil {
		return done, err
	}
	p.spreadVetoes()
	doubts, wanted := p.doubts(), p.spreadRedactions()
	for _, a := range chosen {
		wanted = append(wanted, a.ID)
	}
	for _, d := range doubts {
		wanted = append(wanted, d.ID)
	}
	if err := p.findHere(ctx, wanted); err != nil {
		return done, err
	}
	done = Pulled{Source: p.origin, Trusted: p.options.Trust != "", Gated: gated}
	for _, a := range chosen {
		if p.here[a.ID].ID != "" {
			done.Known++
		}
	}
	req, err := p.request(ctx, chosen)
	if err != nil {
		return done, err
	}
	defer p.cargo.close()
	if len(req.Results)+len(req.Fetch)+len(req.Vetoes)+len(req.Redactions) > 0 {
		if done.Recorded, err = pulls.Record.Call(ctx, p.ledger, req); err != nil {
			return done, cmp.Or(p.cargo.fault(), err)
		}
	}
	done.Doubted, done.Unfetched = p.doubted(doubts, done.Recorded), p.unfetched(chosen)
	return done, nil
}

// findHere looks for some artifacts, and for each veto and all that it marks.
func (p *pulling) findHere(ctx context.Context, artifacts []string) error {
	wanted := map[string]bool{}
	for _, id := range artifacts {
		wanted[id] = true
	}
	for _, v := range p.vetoes {
		wanted[v.id] = true
		for _, id := range v.targets {
			wanted[id] = true
		}
	}
	var unknown []string
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(wanted)), askedAtOnce) {
		questions := make([]pulls.PullQuestion, len(ids))
		for i, id := range ids {
			a, _ := work.GetArtifact(p.View, id)
			questions[i] = pulls.PullQuestion{Hash: p.firsts[id].Line.Head().Hash, Digest: a.Digest}
		}
		found, err := pulls.Find.Call(ctx, p.ledger, pulls.FindPulledRequest{Events: questions})
		if err != nil {
			return err
		}
		if len(found.Events) != len(ids) {
			return errors.New("the ledger did not answer for every event that it was asked about")
		}
		for i, id := range ids {
			if p.here[id] = found.Events[i]; found.Events[i].ID == "" {
				unknown = append(unknown, id)
			}
		}
	}
	return p.findOwn(ctx, unknown)
}

// findOwn looks in this ledger's own chain, for work and vetoes that have come back. It goes by hashes
// alone, whichever ledger the source says that they are from.
func (p *pulling) findOwn(ctx context.Context, ids []string) error {
	tip, err := p.ledger.Place().Pin(ctx)
	if err != nil {
		return err
	}
	var seqs []uint64
	for _, id := range ids {
		if seq := p.firsts[id].Line.Head().Seq; 0 < seq && seq <= tip.Head.Seq {
			seqs = append(seqs, seq)
		}
	}
	slices.Sort(seqs)
	ours := map[chain.Head]bool{}
	for some := range slices.Chunk(slices.Compact(seqs), askedAtOnce) {
		lines, err := excerpt.Fetch(ctx, p.ledger.Place(), some)
		if err != nil {
			return err
		}
		for _, line := range lines {
			link, _ := chain.ParseLink(line)
			ours[link.Head] = true
		}
	}
	p.own = map[string]bool{}
	for _, id := range ids {
		if first := p.firsts[id].Line.Head(); ours[first] {
			p.own[id], p.here[id] = true, pulls.PulledAs{ID: state.MakeID(id[0], first.Seq), Redacted: p.here[id].Redacted}
		}
	}
	return nil
}
