package checkout

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestAPatternThatWouldWarnNobodyIsRefused(t *testing.T) {
	c, err := At(t.TempDir())
	if err == nil {
		err = os.WriteFile(filepath.Join(c.Root, "!a,b"), nil, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	refusals := map[string]string{
		"src/a.go,src/b.go": "by itself", "!src/**": "--not",
		"src/{a,b}.go": "", "a[,]b": "", "./!new": "", "!a,b": "",
	}
	if runtime.GOOS != "windows" {
		refusals[`src\auth\**`], refusals[`app/\[id\]`] = "between folders", ""
	}
	for typed, words := range refusals {
		if _, err := c.Patterns([]string{typed}); (err == nil) != (words == "") || err != nil && !strings.Contains(err.Error(), words) {
			t.Errorf("%s gave %v, want %q", typed, err, words)
		}
	}
}
