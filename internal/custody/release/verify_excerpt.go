package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/custody/verify"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/folder"
)

func (r *ReleaseReport) fault(code, format string, args ...any) {
	r.Faults = append(r.Faults, verify.Fault{Code: code, Message: fmt.Sprintf(format, args...)})
}

// checkExcerpt proves the excerpt, and audits the chain too if the release holds it.
func checkExcerpt(ctx context.Context, dir string, options VerifyReleaseOptions) (r ReleaseReport, recorded *Recorded, err error) {
	x, err := excerpt.ReadFolder(dir)
	if fault, ok := errors.AsType[*excerpt.Fault](err); ok {
		r.fault(fault.Code, "%s", fault.Message)
		return r, nil, nil
	} else if err != nil {
		return r, nil, err
	}
	if recorded = recordedIn(x); recorded.Chain {
		r, err = auditRelease(ctx, dir, recorded, func(artifact.Digest) bool { return true }, options)
		// The audit has looked for objects where a release keeps none.
		r.Checked = slices.DeleteFunc(r.Checked, func(what string) bool { return strings.HasPrefix(what, "every object") })
		r.LeftOut -= len(x.Names())
	} else {
		err = cmp.Or(r.checkAnchors(x, options), r.checkSigners(x, options))
		r.countLeftOut(x)
		r.Unchecked = append(r.Unchecked, "that the release states truly how its work stood, and the ledger's rules, which take the whole chain")
	}
	if err != nil {
		return r, recorded, err
	}
	r.Objects, r.Checked = len(x.Names()), slices.Insert(r.Checked, 0, "each event of the excerpt against its hash, and those against the checkpoint")
	r.checkWhole(x)
	if r.nameMakers(x); recorded.sums == nil {
		return r, recorded, nil
	}
	return r, recorded, r.checkContents(ctx, dir, x)
}

func (r *ReleaseReport) checkAnchors(x *excerpt.Release, options VerifyReleaseOptions) error {
	r.Events, r.Anchored, r.Head = uint64(len(x.Events)), uint64(len(x.Events)), x.Events[len(x.Events)-1].Hash
	_, forged, err := verify.VerifyOptions{Checkpoint: x.Signed, Trust: options.Trust}.OpenCheckpoint()
	switch {
	case err != nil:
		return err
	case forged != nil:
		r.fault("bad-checkpoint", "%v", forged)
	case options.Trust == "":
		r.Unchecked = append(r.Unchecked, "the signer of the checkpoint, since no key was given to trust")
	default:
		r.Checked = append(r.Checked, "that the trusted key signed the checkpoint")
	}
	if options.Head != (chain.Hash{}) {
		if slices.ContainsFunc(x.Events, func(e rules.Event) bool { return e.Hash == options.Head || e.Prev == options.Head }) {
			r.Checked = append(r.Checked, "that the chain holds the noted head")
		} else {
			r.fault("head-missing", "no event of the excerpt has or follows the noted hash %s; only a release with the whole chain can show any other", options.Head)
		}
	}
	if options.Checkpoint == nil {
		return nil
	}
	switch given, forged, _ := (verify.VerifyOptions{Checkpoint: options.Checkpoint, Trust: options.Trust}).OpenCheckpoint(); {
	case forged != nil:
		r.fault("bad-checkpoint", "%v", forged)
	case given.Origin != x.Checkpoint.Origin:
		r.fault("other-ledger", "the checkpoint is of the ledger %.80q, and this is %q", given.Origin, x.Checkpoint.Origin)
	case given.Size != x.Checkpoint.Size:
		return rules.Invalid("the checkpoint covers %d events and the release's own covers %d; comparing them takes a release with the whole chain", given.Size, x.Checkpoint.Size)
	case given.Root != x.Checkpoint.Root:
		r.fault("rewritten", "the first %d events are not those that the checkpoint covers: the chain was rewritten", given.Size)
	default:
		r.Checked = append(r.Checked, "the excerpt against the checkpoint that was given, too")
	}
	return nil
}

func (r *ReleaseReport) checkSigners(x *excerpt.Release, options VerifyReleaseOptions) error {
	root, err := verify.VerifyOptions{SignedBy: options.SignedBy}.Root()
	if err != nil {
		return err
	}
	err = excerpt.CheckSigners(x.Lines, x.Events, func(v *rules.View, e *rules.Event) {
		if e.Sig != nil {
			r.Signed.Count(v, e)
		}
	})
	if wrong, ok := errors.AsType[*excerpt.SignerError](err); ok {
		code := audit.CodeOf(wrong.Err)
		if wrong.Forged {
			code = "bad-signature"
		}
		r.Faults = append(r.Faults, verify.Fault{Code: code, Seq: wrong.Seq, Message: "in the excerpt, " + wrong.Error()})
		return nil
	}
	if fault, wrong := r.Signed.RootFault(root); wrong {
		r.Faults = append(r.Faults, verify.Fault(fault))
	} else if root != "" {
		r.Checked = append(r.Checked, "that the ledger's root is the key that was given")
	}
	if r.Signed.Root == "" {
		r.Unchecked = append(r.Unchecked, "who wrote each event, since the ledger is not signed")
		return err
	}
	r.Checked = append(r.Checked, fmt.Sprintf("each signature in the excerpt and its key's grant, from event %d on: %s", r.Signed.From, r.Signed.Tally()))
	if x.Events[1].Seq < r.Signed.From {
		r.Unchecked = append(r.Unchecked, fmt.Sprintf("who wrote the events before %d, when the ledger was not yet signed", r.Signed.From))
	}
	if root == "" {
		r.Unchecked = append(r.Unchecked, fmt.Sprintf("whose key the root %s is, since no key was demanded", r.Signed.Root))
	}
	return err
}

func (r *ReleaseReport) countLeftOut(x *excerpt.Release) {
	named := map[artifact.Digest]bool{}
	for _, content := range x.Contents() {
		named[content.Digest] = true
	}
	r.LeftOut = len(named) - len(x.Names())
}

// checkWhole reports an excerpt that its publisher made with a gap in it.
func (r *ReleaseReport) checkWhole(x *excerpt.Release) {
	if id := excerpt.Lacking(x.Events, x.Published); id != "" {
		r.fault("missing-event", "the excerpt lacks %.40s, which the released work rests on, or does not say how that stands", id)
	} else {
		r.Checked = append(r.Checked, "that the excerpt holds every ancestor, and that the release says how each stood")
	}
}

// checkContents finds a file whose event gives it the SHA-256 of its bytes, and another BLAKE3 or size.
// Every other fault of a file shows against the manifest.
func (r *ReleaseReport) checkContents(ctx context.Context, dir string, x *excerpt.Release) error {
	place, contents := x.Place(dir, nil, folder.Options{}), x.Contents()
	wrong := make([]bool, len(x.Published.Files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range x.Published.Files {
		group.Go(func() error {
			want := contents[f.Artifact]
			if stored, err := place.Open(ctx, want.Digest); err == nil {
				defer stored.Close()
				found, err := artifact.Sum(stored)
				wrong[i] = err == nil && found.SHA256 == want.SHA256 && found != want
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	for i, f := range x.Published.Files {
		if wrong[i] {
			r.fault("wrong-content", "%s has another BLAKE3 or size than %s states", f.Name, f.Artifact)
		}
	}
	return err
}
