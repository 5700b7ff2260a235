package release

import (
	_ "embed" // the guide
	"fmt"
	"strings"

	"github.com/record/record/internal/custody/provenance"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/storage/folder"
)

//go:embed guide.md
var guide string

const howToRerun = `
## Make the results again

This runs the commands in ` + "`commands.jsonl`" + ` in a scratch folder, and says which results come out the same. The
folder is no sandbox, so read them first.

    record rerun --check --yes
`

// parts lists what lies beside the files, but for the crate's own metadata.
func (r *releasing) parts() []provenance.Part {
	parts := []provenance.Part{
		{Name: folder.GuideFile, Description: "How to check this release"},
		{Name: folder.ManifestFile, Description: "The SHA-256 of each released file"},
		{Name: folder.PictureFile, Description: "A picture of how the files were derived"},
		{Name: publish.ExcerptDir + "/", Description: "The ledger's events about the files and their ancestors, and the hashes that prove them"},
		{Name: folder.CheckpointFile, Description: "The publisher's signature over the ledger's chain"},
		{Name: folder.ProvenanceFile, Description: "Signed in-toto statements, with SLSA provenance"},
	}
	if len(r.commands) > 0 {
		parts = append(parts, provenance.Part{Name: folder.CommandsFile, Description: "The command of each step"})
	}
	if r.options.WithChain {
		parts = append(parts, provenance.Part{Name: folder.ChainDir + "/", Description: "Every event of the ledger up to this release, also those of other work"})
	}
	return parts
}

// guide returns the page that tells a stranger how to check a release. It holds no users' text.
func (r *releasing) guide() []byte {
	var parts, marked strings.Builder
	for _, part := range r.parts()[1:] {
		fmt.Fprintf(&parts, "| `%s` | %s |\n", part.Name, part.Description)
	}
	for _, f := range r.plan.Files {
		if len(f.Marks) == 0 {
			continue
		}
		if marked.Len() == 0 {
			marked.WriteString("\n**Some of this work was in doubt when it was released.** For the reasons, run\n`record show ID --ledger .`\n\n")
		}
		fmt.Fprintf(&marked, "- %s: %s\n", f.ID, strings.Join(f.Marks, ", "))
	}
	var rerun string
	if len(r.commands) > 0 && r.options.WithSources {
		rerun = howToRerun
	}
	return []byte(strings.NewReplacer("{{key}}", r.key.Public, "{{parts}}\n", parts.String(), "{{marked}}\n", marked.String(), "{{rerun}}\n", rerun).Replace(guide))
}
