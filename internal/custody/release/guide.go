package release

import (
	_ "embed" // the guide
	"fmt"
	"strings"

	"github.com/record/record/internal/rules/publish"
)

//go:embed guide.md
var guide string

// Guide returns the page that tells a stranger how to check a release. It holds no users' text.
func Guide(publicKey string, files []publish.File) []byte {
	var marked strings.Builder
	for _, f := range files {
		if len(f.Marks) == 0 {
			continue
		}
		if marked.Len() == 0 {
			marked.WriteString("\n**Some of this work was in doubt when it was released.** For the reasons, run\n`record show ID --ledger .`\n\n")
		}
		fmt.Fprintf(&marked, "- %s: %s\n", f.Artifact, strings.Join(f.Marks, ", "))
	}
	return []byte(strings.NewReplacer("{{key}}", publicKey, "{{marked}}\n", marked.String()).Replace(guide))
}
