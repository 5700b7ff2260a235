package testenv

import (
	"io/fs"
	"os"
	"testing"
)

// Manual returns the text of every page of the manual, by its path from the top of the repository.
func Manual(t testing.TB) map[string]string {
	t.Helper()
	repo, pages := os.DirFS(Root()), map[string]string{}
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/*.md", "docs/*/*.md"} {
		paths, err := fs.Glob(repo, pattern)
		if len(paths) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			text, err := fs.ReadFile(repo, path)
			if err != nil {
				t.Fatal(err)
			}
			pages[path] = string(text)
		}
	}
	return pages
}
