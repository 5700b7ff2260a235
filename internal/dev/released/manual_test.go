package released

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/record/record/internal/dev/testenv"
)

// manuals has the SHA-256 of each release's examples.txtar. A release adds a line, and none changes.
var manuals = map[string]string{
	"manual-1": "2fd2301ac50ff7e3bdd629e203a1e3810fa96f306ae1d40f0cce47ce29e67a5e",
}

// load returns a manual's frozen files, after the replacements that upgrade steps allow.
func load(repo fs.FS, manual, digest string) (fstest.MapFS, error) {
	frozen, err := fs.ReadFile(repo, "fixtures/"+manual+"/examples.txtar")
	if err != nil {
		return nil, err
	}
	if fmt.Sprintf("%x", sha256.Sum256(frozen)) != digest {
		return nil, fmt.Errorf("%s: examples.txtar was changed; put it back, and replace the example under upgrades/", manual)
	}
	changelog, err := fs.ReadFile(repo, "CHANGELOG.md")
	if err != nil {
		return nil, err
	}
	files := fstest.MapFS{}
	for _, file := range txtar.Parse(frozen).Files {
		files[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	return files, fs.WalkDir(repo, "fixtures/"+manual, func(path string, entry fs.DirEntry, err error) error {
		name, isUpgrade := strings.CutPrefix(path, "fixtures/"+manual+"/upgrades/")
		if err != nil || entry.IsDir() || !isUpgrade {
			return err
		}
		text, err := fs.ReadFile(repo, path)
		if err != nil {
			return err
		}
		first, replacement, _ := strings.Cut(string(text), "\n")
		step, named := strings.CutPrefix(first, "Upgrade step: ")
		if !named || !regexp.MustCompile(`(?m)^### `+regexp.QuoteMeta(step)+`$`).Match(changelog) {
			return fmt.Errorf(`%s must start with "Upgrade step: " and a ### heading of CHANGELOG.md`, path)
		}
		original := files[strings.TrimSuffix(name, ".txt")]
		if original == nil {
			return fmt.Errorf("%s replaces no file of examples.txtar", path)
		}
		original.Data = []byte(replacement)
		return nil
	})
}

// eachManual unpacks each released manual into a folder, and runs a test on it.
func eachManual(t *testing.T, test func(t *testing.T, dir string)) {
	t.Parallel()
	for manual, digest := range manuals {
		t.Run(manual, func(t *testing.T) {
			dir := t.TempDir()
			files, err := load(os.DirFS(testenv.Root()), manual, digest)
			if err == nil {
				err = os.CopyFS(dir, files)
			}
			if err != nil {
				t.Fatal(err)
			}
			test(t, dir)
		})
	}
}

func TestAnExampleChangesOnlyWithAnUpgradeStep(t *testing.T) {
	const frozen = "-- a.sh --\nold\n"
	for _, c := range []struct{ name, archive, file, text, want string }{
		{"with a step", frozen, "a.sh.txt", "Upgrade step: Say new\nnew\n", "new\n"},
		{"in the archive", "-- a.sh --\nnew\n", "a.sh.txt", "Upgrade step: Say new\nnew\n", "was changed"},
		{"with no step", frozen, "a.sh.txt", "new\n", "must start with"},
		{"with part of a heading", frozen, "a.sh.txt", "Upgrade step: Say\nnew\n", "must start with"},
		{"with a release's heading", frozen, "a.sh.txt", "Upgrade step: Unreleased\nnew\n", "must start with"},
		{"under another name", frozen, "b.sh.txt", "Upgrade step: Say new\nnew\n", "replaces no file"},
	} {
		files, err := load(fstest.MapFS{
			"CHANGELOG.md":                  {Data: []byte("## Unreleased\n\n### Say new\n")},
			"fixtures/m/examples.txtar":     {Data: []byte(c.archive)},
			"fixtures/m/upgrades/" + c.file: {Data: []byte(c.text)},
		}, "m", fmt.Sprintf("%x", sha256.Sum256([]byte(frozen))))
		got := fmt.Sprint(err)
		if err == nil {
			got = string(files["a.sh"].Data)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
