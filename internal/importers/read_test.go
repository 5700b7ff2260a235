package importers

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/importers/source"
)

// fixture copies a sample source to a folder that the test may change.
func fixture(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "fixtures", "import"))); err != nil {
		t.Fatal(err)
	}
	return dir
}

func edit(t testing.TB, path string, change func(string) string) {
	t.Helper()
	before, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	after := change(string(before))
	if after == string(before) {
		t.Fatalf("the edit leaves %s as it was", path)
	}
	write(t, path, after)
}

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func replace(old, with string) func(string) string {
	return func(text string) string { return strings.Replace(text, old, with, 1) }
}

func TestMalformedSourcesAreRefusedByNameAndLine(t *testing.T) {
	cutShort := func(text string) string { return text[:len(text)-9] }
	for _, c := range []struct {
		file   string
		change func(string) string
		want   string
	}{
		{"run/artifacts.jsonl", cutShort, ":2: the JSON is cut short"},
		{"run/artifacts.jsonl", replace("1.0499999999999998", "1.05"), ":1: artifact art-image has content_hash"},
		{"run/artifacts.jsonl", replace(`"id": "art-outline"`, `"id": "art-image"`), ":2: artifact art-image is also at"},
		{"run/artifacts.jsonl", replace(`"id": "art-outline", `, ``), `:2: "id" is missing`},
		{"run/artifacts.jsonl", replace(`"payload"`, `"load"`), `:1: "payload" is missing`},
		{"run/artifacts.jsonl", replace(`"parent_ids": []`, `"parent_ids": "x"`), `:1: "parent_ids" must be a list`},
		{"run/artifacts.jsonl", replace(`"parent_ids": []`, `"parent_ids": ["art-outline"]`), ":1: it is its own ancestor"},
		{"run/artifacts.jsonl", replace(`v1", "timestamp"`, `v2", "timestamp"`), ":1: schema_version is"},
		{"run/artifacts.jsonl", replace(`"timestamp": "2026`, `"timestamp": "May 2026`), `:1: "timestamp" is "May`},
		{"run/artifacts.jsonl", replace("\n", "\nnull\n"), ":2: expected a JSON object"},
		{"run/artifacts.jsonl", replace("\n", "\r"), ":1: the lines end in CR alone"},
		{"run/needs.index.jsonl", cutShort, ":3: the JSON is cut short"},
		{"run/claims.jsonl", replace("true", `"yes"`), `:2: "released" must be true or false`},
		{"run/events.jsonl", replace(`"need_id"`, `"other"`), `:2: "need_id" is missing`},
		{"stores/bo/store.jsonl", replace("ATG", "ATC"), ":1: artifact gene has content_hash"},
		{"stores/bo/store.jsonl", replace(`"1.0"`, `"2.0"`), ":1: schema_version is"},
		{"stores/global_index.jsonl", replace(`"content_hash": "`, `"content_hash": "0`), ":1: artifact survey has content_hash"},
		{"stores/global_index.jsonl", cutShort, ":4: the JSON is cut short"},
		{"openlineage.jsonl", cutShort, ":8: the JSON is cut short"},
		{"openlineage.jsonl", replace(`"FAIL"`, `"BROKE"`), `:6: "eventType" is "BROKE"`},
		{"openlineage.jsonl", replace(`"runId"`, `"id"`), `:1: "run/runId" is missing`},
		{"openlineage.jsonl", replace(`"job"`, `"task"`), `:1: a run event must have both`},
		{"openlineage.jsonl", replace(`"raw"`, `""`), `:1: an input or output has no "name"`},
		{"openlineage.jsonl", replace("2026-03-02T09:01:00Z", "soon"), `:2: "eventTime" is "soon"`},
		{"openlineage.jsonl", replace("\n", "\n{}\n"), `:2: not an OpenLineage event`},
	} {
		dir := fixture(t)
		path := filepath.Join(dir, filepath.FromSlash(c.file))
		edit(t, path, c.change)
		top, _, _ := strings.Cut(c.file, "/")
		_, err := Read(filepath.Join(dir, top), Options{})
		if _, ok := errors.AsType[*source.Error](err); !ok || !strings.HasPrefix(err.Error(), path+c.want) {
			t.Errorf("got %v\nwant %s%s", err, c.file, c.want)
		}
	}
}

func TestPathsWithNothingToImportAreRefused(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "empty"), "")
	emptyRun := filepath.Join(t.TempDir(), "artifacts.jsonl")
	write(t, emptyRun, "\n")
	if _, err := Read(emptyRun, Options{}); err == nil || !strings.Contains(err.Error(), "has no records") {
		t.Errorf("an empty run: got %v", err)
	}
	write(t, filepath.Join(dir, "settings"), `{"theme":"dark"}`)
	for name, want := range map[string]string{
		".": "expected a ScienceClaw run", "empty": "has no records", "settings": "not a record that can be imported", "absent": "cannot be read",
	} {
		_, err := Read(filepath.Join(dir, name), Options{})
		if _, ok := errors.AsType[*source.Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %q", name, err, want)
		}
	}
}
