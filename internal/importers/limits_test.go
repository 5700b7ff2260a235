package importers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
)

func TestASourceThatWouldSwellIsRefused(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"events.json", `{"eventTime":"2026-03-02","inputs":[` + strings.Repeat("{},", 1_000_000) + `{}]}`, "1,000,000 items"},
		{"events.json", `{"eventTime":"2026-03-02","run":` + strings.Repeat("[", 2000) + strings.Repeat("]", 2000) + `}`, "nests deeper"},
		{"store.jsonl", `{"artifact_id":"a","payload":[` + strings.Repeat("0,", 5_000_000) + `0]}`, "5,000,000 items"},
		{"dvc.lock", "stages: [" + strings.Repeat("a,", 2_000_000) + "]", "2,000,000 separators"},
		{"dvc.lock", "s: {" + strings.Repeat("cmd,", 20_000) + "}", `"cmd" is already defined`},
		{"dvc.lock", "s: {" + strings.Repeat("a,", 50_001) + "}", "50,000 keys"},
		{"dvc.lock", "s: {cmd: [&a " + strings.Repeat("x", 1<<16) + strings.Repeat(", *a", 2000) + "]}", "MiB of text"},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		ledgertest.Check(t, os.WriteFile(path, []byte(c.text), 0o666))
		var err error
		if c.name == "dvc.lock" {
			_, _, err = ReadProject(t.Context(), nil, path)
		} else {
			_, err = Read(path, Options{})
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, %.40q: got %v, want %q", c.name, c.text, err, c.want)
		}
	}
}
