package ledger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/custody/release"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/manifest"
)

// ReleaseOptions say what to publish, and which key signs it.
type ReleaseOptions struct {
	ReleaseRequest
	SignOptions
	// DryRun only chooses and names the files. It writes nothing.
	DryRun bool
}

// A Release is a folder of published work. In a dry run it has no event and no key.
type Release struct {
	ReleaseEvent
	Dir       string         `json:"dir"`
	Files     []ReleasedFile `json:"files"`
	Omitted   []Omission     `json:"omitted"`
	Objects   int            `json:"objects"`
	PublicKey string         `json:"public_key,omitzero"`
}

// Release publishes accepted artifacts as the folder dir, which must be new or empty and is written
// whole or not at all. The folder holds the text of the whole chain, which ends with the release's
// own event and is signed. [VerifyRelease] checks it.
func (l *Ledger) Release(ctx context.Context, dir string, options ReleaseOptions) (Release, error) {
	r := releasing{Ledger: l, options: options}
	if err := r.run(ctx, dir); err != nil {
		return Release{}, asError(err)
	}
	return Release{r.event, dir, r.plan.Files, r.plan.Omitted, len(r.plan.Objects), r.key.public}, nil
}

type releasing struct {
	*Ledger
	options ReleaseOptions
	plan    releasePlan
	key     signingKey
	pages   map[string][]byte
	event   ReleaseEvent
}

// run leaves to after the event only what needs the event, since the event cannot be taken back.
func (r *releasing) run(ctx context.Context, dir string) (err error) {
	place, taken := release.CheckPlace(dir)
	if taken != nil && !r.wrote(ctx, dir) {
		return taken
	}
	if within(r.Location(), dir) {
		return rules.Invalid("%s is inside the ledger; name a folder elsewhere", dir)
	}
	if r.plan, err = planRelease.call(ctx, r.Ledger, r.options.ReleaseRequest); err != nil {
		return err
	}
	if r.options.DryRun {
		r.event.Manifest = sha256.Sum256(r.plan.manifest())
		return nil
	}
	if err := r.preparePages(ctx); err != nil {
		return err
	}
	if taken != nil {
		return r.record(ctx)
	}
	// Making the key may have put it there.
	if _, err := release.CheckPlace(dir); err != nil {
		return err
	}
	draft, err := release.Start(place)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err = r.copyFiles(ctx, draft); err == nil {
		err = r.record(ctx)
	}
	if err != nil {
		return err
	}
	if err := r.finish(ctx, draft); err != nil {
		failure, _ := errors.AsType[*Error](asError(err))
		failure.Message = fmt.Sprintf("the release is on the record as event %d, but %s was not written: %s", r.event.Seq, dir, failure.Message)
		return failure
	}
	return nil
}

// wrote reports whether dir is what an earlier try of this request wrote.
func (r *releasing) wrote(ctx context.Context, dir string) bool {
	if r.requestID == "" || !release.Is(dir) {
		return false
	}
	earlier, _ := release.ReadRecorded(ctx, dir)
	if earlier == nil || earlier.Actor != r.actor || earlier.Request.ID != r.requestID {
		return false
	}
	head, _ := audit.HeadAt(ctx, r.log, earlier.Seq)
	return head == earlier.Head
}

func (p *releasePlan) manifest() []byte {
	var sums manifest.Manifest
	for _, f := range p.Files {
		sums.Entries = append(sums.Entries, manifest.Entry{Name: f.Name, Digest: manifest.Digest(f.SHA256)})
	}
	return sums.Format()
}

func (p *releasePlan) listed() []publish.File {
	files := make([]publish.File, len(p.Files))
	for i, f := range p.Files {
		files[i] = publish.File{Artifact: f.ID, Name: f.Name, Marks: f.Marks}
	}
	return files
}

func (r *releasing) copyFiles(ctx context.Context, draft *release.Draft) error {
	for name, text := range r.pages {
		if err := draft.Write(name, text); err != nil {
			return err
		}
	}
	names := map[artifact.Digest][]string{}
	for _, f := range r.plan.Files {
		names[f.Digest] = append(names[f.Digest], f.Name)
	}
	objects := make([]release.Object, len(r.plan.Objects))
	for i, content := range r.plan.Objects {
		objects[i] = release.Object{Content: content, Names: names[content.Digest]}
	}
	return draft.CopyObjects(ctx, r.store, objects, r.progressOf("copying files"))
}

func (r *releasing) record(ctx context.Context) (err error) {
	body := publish.ReleasePublished{
		Manifest: sha256.Sum256(r.pages[release.ManifestFile]), Files: r.plan.listed(),
		Companions: map[string]artifact.Digest{
			release.GuideFile: sha256.Sum256(r.pages[release.GuideFile]), release.PictureFile: sha256.Sum256(r.pages[release.PictureFile]),
		},
	}
	r.event, err = recordRelease.call(ctx, r.Ledger, body)
	return err
}

// finish signs the chain exactly as far as the release, whatever others have written since. So the
// signature tells this release from every other of the same ledger.
func (r *releasing) finish(ctx context.Context, draft *release.Draft) error {
	latest, err := r.Checkpoint(ctx, r.options.SignOptions)
	if err != nil {
		return err
	}
	root, err := draft.CopyChain(ctx, r.log, r.event.Seq, chain.Head{Seq: latest.Size, Hash: latest.Head}, r.progressOf("copying the chain"))
	if err != nil {
		return err
	}
	signed, err := chain.SignCheckpoint(chain.Checkpoint{Origin: latest.Origin, Size: r.event.Seq, Root: root}, r.key.private)
	if err == nil {
		err = draft.Write(release.CheckpointFile, signed)
	}
	if err == nil {
		err = r.checkNoneRedacted(ctx)
	}
	if err != nil {
		return err
	}
	return draft.Finish()
}

// checkNoneRedacted looks for redactions that the plan or the copied chain does not know of.
func (r *releasing) checkNoneRedacted(ctx context.Context) error {
	since := map[artifact.Digest]bool{}
	if _, err := audit.Redactions(ctx, r.log, min(r.plan.At, r.event.Seq), since); err != nil {
		return err
	}
	if slices.ContainsFunc(r.plan.Objects, func(c artifact.Content) bool { return since[c.Digest] }) ||
		slices.ContainsFunc(r.plan.Erased, func(d artifact.Digest) bool { return since[d] }) {
		return rules.Refuse("redacted", "some of its bytes were redacted meanwhile; make a new release")
	}
	return nil
}

func (l *Ledger) progressOf(task string) func(done, total int64) {
	return func(done, total int64) { l.options.Progress(task, done, total) }
}
