package release

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/custody/signing"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/releases"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/manifest"
)

// ReleaseOptions say what to publish, and which key signs it.
type ReleaseOptions struct {
	releases.ReleaseRequest
	signing.SignOptions
	// DryRun only chooses and names the files. It writes nothing.
	DryRun bool
}

// A Release is a folder of published work. In a dry run it has no event and no key.
type Release struct {
	releases.ReleaseEvent
	Dir       string                  `json:"dir"`
	Files     []releases.ReleasedFile `json:"files"`
	Omitted   []releases.Omission     `json:"omitted"`
	Objects   int                     `json:"objects"`
	PublicKey string                  `json:"public_key,omitzero"`
}

// Publish is described at ledger.Ledger.Release.
func Publish(ctx context.Context, l *op.Handle, dir string, options ReleaseOptions) (Release, error) {
	r := releasing{Handle: l, options: options}
	if err := r.run(ctx, dir); err != nil {
		return Release{}, op.AsError(err)
	}
	return Release{r.event, dir, r.plan.Files, r.plan.Omitted, len(r.plan.Objects), r.key.Public}, nil
}

type releasing struct {
	*op.Handle
	options ReleaseOptions
	plan    releases.Planned
	key     signing.Key
	pages   map[string][]byte
	event   releases.ReleaseEvent
}

// run leaves to after the event only what needs the event, since the event cannot be taken back.
func (r *releasing) run(ctx context.Context, dir string) (err error) {
	place, taken := CheckPlace(dir)
	if taken != nil && !r.wrote(ctx, dir) {
		return taken
	}
	if folder.Within(r.Location(), dir) {
		return rules.Invalid("%s is inside the ledger; name a folder elsewhere", dir)
	}
	if r.plan, err = releases.Plan.Call(ctx, r.Handle, r.options.ReleaseRequest); err != nil {
		return err
	}
	if r.options.DryRun {
		r.event.Manifest = sha256.Sum256(manifestOf(r.plan))
		return nil
	}
	if err := r.preparePages(ctx); err != nil {
		return err
	}
	if taken != nil {
		return r.record(ctx)
	}
	// Making the key may have put it there.
	if _, err := CheckPlace(dir); err != nil {
		return err
	}
	draft, err := Start(place)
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
		failure, _ := errors.AsType[*apierr.Error](op.AsError(err))
		failure.Message = fmt.Sprintf("the release is on the record as event %d, but %s was not written: %s", r.event.Seq, dir, failure.Message)
		return failure
	}
	return nil
}

// wrote reports whether dir is what an earlier try of this request wrote.
func (r *releasing) wrote(ctx context.Context, dir string) bool {
	if r.RequestID() == "" || !folder.IsRelease(dir) {
		return false
	}
	earlier, _ := ReadRecorded(ctx, dir)
	if earlier == nil || earlier.Actor != r.Actor() || earlier.Request.ID != r.RequestID() {
		return false
	}
	head, _ := audit.HeadAt(ctx, r.Place(), earlier.Seq)
	return head == earlier.Head
}

func manifestOf(p releases.Planned) []byte {
	var sums manifest.Manifest
	for _, f := range p.Files {
		sums.Entries = append(sums.Entries, manifest.Entry{Name: f.Name, Digest: manifest.Digest(f.SHA256)})
	}
	return sums.Format()
}

func filesOf(p releases.Planned) []publish.File {
	files := make([]publish.File, len(p.Files))
	for i, f := range p.Files {
		files[i] = publish.File{Artifact: f.ID, Name: f.Name, Marks: f.Marks}
	}
	return files
}

func (r *releasing) copyFiles(ctx context.Context, draft *Draft) error {
	for name, text := range r.pages {
		if err := draft.Write(name, text); err != nil {
			return err
		}
	}
	names := map[artifact.Digest][]string{}
	for _, f := range r.plan.Files {
		names[f.Digest] = append(names[f.Digest], f.Name)
	}
	objects := make([]Object, len(r.plan.Objects))
	for i, content := range r.plan.Objects {
		objects[i] = Object{Content: content, Names: names[content.Digest]}
	}
	return draft.CopyObjects(ctx, r.Place(), objects, progressOf(r.Handle, "copying files"))
}

func (r *releasing) record(ctx context.Context) (err error) {
	body := publish.ReleasePublished{
		Manifest: sha256.Sum256(r.pages[folder.ManifestFile]), Files: filesOf(r.plan),
		Companions: map[string]artifact.Digest{
			folder.GuideFile: sha256.Sum256(r.pages[folder.GuideFile]), folder.PictureFile: sha256.Sum256(r.pages[folder.PictureFile]),
		},
	}
	r.event, err = releases.Record.Call(ctx, r.Handle, body)
	return err
}

// finish signs the chain exactly as far as the release, whatever others have written since. So the
// signature tells this release from every other of the same ledger.
func (r *releasing) finish(ctx context.Context, draft *Draft) error {
	latest, err := signing.Sign(ctx, r.Handle, r.options.SignOptions)
	if err != nil {
		return err
	}
	root, err := draft.CopyChain(ctx, r.Place(), r.event.Seq, chain.Head{Seq: latest.Size, Hash: latest.Head}, progressOf(r.Handle, "copying the chain"))
	if err != nil {
		return err
	}
	signed, err := chain.SignCheckpoint(chain.Checkpoint{Origin: latest.Origin, Size: r.event.Seq, Root: root}, r.key.Private)
	if err == nil {
		err = draft.Write(folder.CheckpointFile, signed)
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
	if _, err := audit.Redactions(ctx, r.Place(), min(r.plan.At, r.event.Seq), since); err != nil {
		return err
	}
	if slices.ContainsFunc(r.plan.Objects, func(c artifact.Content) bool { return since[c.Digest] }) ||
		slices.ContainsFunc(r.plan.Erased, func(d artifact.Digest) bool { return since[d] }) {
		return rules.Refuse("redacted", "some of its bytes were redacted meanwhile; make a new release")
	}
	return nil
}

func progressOf(l *op.Handle, task string) func(done, total int64) {
	return func(done, total int64) { l.Options().Progress(task, done, total) }
}
