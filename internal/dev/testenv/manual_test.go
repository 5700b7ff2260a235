package testenv

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	fenced      = regexp.MustCompile("(?ms)^```.*?^```$")
	link        = regexp.MustCompile(`\]\(([^):\s]+)\)`) // a colon means a URL
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors spells a page's headings as GitHub does in a link.
func anchors(text string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

func brokenLinks(repo fs.FS, page, text string) (broken []string) {
	for _, match := range link.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
		file, anchor, hasAnchor := strings.Cut(match[1], "#")
		target := page
		if file != "" {
			target = path.Join(path.Dir(page), file)
		}
		_, err := fs.Stat(repo, target)
		var content []byte
		if hasAnchor {
			content, err = fs.ReadFile(repo, target)
		}
		if err != nil || hasAnchor && !slices.Contains(anchors(string(content)), anchor) {
			broken = append(broken, match[1])
		}
	}
	return broken
}

func TestEveryLinkInTheManualResolves(t *testing.T) {
	for page, text := range Manual(t) {
		for _, target := range brokenLinks(os.DirFS(Root()), page, text) {
			t.Errorf("%s links to %s, which does not exist", page, target)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	const text = "# Top\n[a](#top) [b](../b.md#whats-new) [c](https://example.org) [d](b.md) [e](../b.md#comment) [f](#gone)"
	repo := fstest.MapFS{"docs/a.md": {Data: []byte(text)}, "b.md": {Data: []byte("## What's `new`?\n```sh\n# comment\n```\n")}}
	if got, want := brokenLinks(repo, "docs/a.md", text), []string{"b.md", "../b.md#comment", "#gone"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
