package cli_test

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/record/record/internal/cli"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/pgtest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/ledger"
)

var codeBlock = regexp.MustCompile("(?s)```(sh|sql|console)\n(.*?)```")

// pageScript joins a page's examples, in order, into one script. It returns the output that the page
// shows too. A console block counts if all its commands are record's, and end by themselves.
func pageScript(t *testing.T, page string) (script string, shown []string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(), page))
	ledgertest.Check(t, err)
	for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
		switch kind, code := block[1], block[2]; kind {
		case "sh":
			script += code
		case "sql":
			script += "psql \"$RECORD_LEDGER\" -v ON_ERROR_STOP=1 <<'END'\n" + code + "END\n"
		default:
			steps := strings.Split("\n"+strings.TrimSpace(code), "\n$ ")[1:]
			if strings.Count(code, "$ record ") != len(steps) || strings.Contains(code, "$ record serve") {
				continue
			}
			for _, step := range steps {
				command, output, _ := strings.Cut(step, "\n")
				script, shown = script+command+"\n", append(shown, output)
			}
		}
	}
	if script == "" {
		t.Fatalf("%s has no example", page)
	}
	return script, shown
}

func runPage(t *testing.T, page, dir string, env ...string) (string, error) {
	t.Helper()
	script, _ := pageScript(t, page)
	return cli.RunBash(t, dir, script, env...)
}

// varying is what differs from run to run: a time, and whatever the page cuts short.
var varying = regexp.MustCompile(`[\d-]{10}T[\d:]{8}Z|\w*…`)

// mustPrint lists the pages whose examples need only a shell. Beside the output that a page shows, its
// examples must print this.
var mustPrint = map[string]string{
	"README.md":                    "ok: ",
	"docs/guides/analysis.md":      "the same bytes came out: top.txt",
	"docs/guides/make.md":          "up to date, so not run: total.txt",
	"docs/guides/coding-agents.md": "Should logout end every session?",
	"docs/guides/missions.md":      "2 of 2 fulfilled",
	"docs/guides/protecting.md":    "the ledger is damaged",
	"docs/guides/publishing.md":    "files/sorted.txt: OK",
	"docs/guides/sharing-work.md":  "it counts dry wells",
	"docs/guides/two-people.md":    "tainted",
	"docs/guides/signing.md":       "refused, with exit code 4",
	"docs/reference/audit.md":      "a4",
	"docs/reference/imports.md":    "imported",
	"docs/reference/lineage.md":    "tainted",
	"docs/reference/manifests.md":  "/results.csv -text",
	"docs/reference/storage.md":    "and 2 dropped",
	"docs/reference/recovery.md":   "erased",
	"docs/reference/run.md":        "total.txt",
	"docs/reference/workers.md":    "part one",
}

// The examples of these pages have tests of their own.
var (
	postgresPages = []string{"docs/guides/many-machines.md", "docs/reference/postgres.md"}
	otherPages    = []string{"docs/format.md", "docs/reference/server.md"}
)

func TestNoPagesExamplesAreLeftOut(t *testing.T) {
	for page, text := range testenv.Manual(t) {
		if strings.Contains(text, "```sh\n") && mustPrint[page] == "" && !slices.Contains(slices.Concat(postgresPages, otherPages), page) {
			t.Errorf("no test runs the examples of %s; add it to mustPrint", page)
		}
	}
}

func TestTheManualsExamplesRun(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git")
	for page, want := range mustPrint {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			script, shown := pageScript(t, page)
			out, err := cli.RunBash(t, t.TempDir(), fmt.Sprintf(". \"$REPO/internal/cli/testdata/examples.sh\"\nbefore_page %s\n%s", page, script))
			if err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			for _, text := range append(shown, want) {
				if !regexp.MustCompile(varying.ReplaceAllString(regexp.QuoteMeta(text), `\S+`)).MatchString(out) {
					t.Errorf("want:\n%s\nin:\n%s", text, out)
				}
			}
		})
	}
}

func TestThePostgresPagesExamplesRun(t *testing.T) {
	server := pgtest.Start(t)
	address, err := url.Parse(server.DatabaseURL())
	ledgertest.Check(t, err)
	var script string
	for _, page := range postgresPages {
		examples, _ := pageScript(t, page)
		script += examples
	}
	script = strings.NewReplacer("ana@db.example.org", address.Hostname(), "db.example.org", address.Hostname()).Replace(script)
	out, err := cli.RunBash(t, t.TempDir(), "createuser reader; createuser writer\n"+script+"record verify \"$RECORD_LEDGER?schema=mended\"",
		"PGHOST="+address.Hostname(), "PGPORT="+address.Port(), "PGUSER="+address.User.Username(), "PGPASSWORD="+server.Password,
		"PATH="+server.Program("")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	if err != nil || !strings.Contains(out, "(6 rows)") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestTheChecksByHandPassTheFrozenLedgerAndFailAChangedOne(t *testing.T) {
	testenv.Program(t, "b3sum")
	dir := frozenLedger(t, "format-1")
	if out, err := runPage(t, "docs/format.md", dir); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	segment := filepath.Join(dir, "chain", "000000000001.jsonl")
	lines, err := os.ReadFile(segment)
	if err == nil {
		err = os.WriteFile(segment, []byte(strings.Replace(string(lines), `"ben"`, `"bob"`, 1)), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, err := runPage(t, "docs/format.md", dir); err == nil {
		t.Error("a changed actor went unnoticed")
	}
}

func TestTheChecksByHandLookIntoPacks(t *testing.T) {
	testenv.Program(t, "b3sum")
	l := ledgertest.New(t)
	for _, text := range []string{"", "two\nlines\n", "\x00\xff", strings.Repeat("large", 60_000), "secret"} {
		l.Fulfil(l.Take(l.Post("task")), text)
	}
	_, err := l.Redact(t.Context(), ledger.RedactRequest{ID: "a16", Reason: "leaked"})
	ledgertest.Check(t, err)
	if out, err := runPage(t, "docs/format.md", l.Location()); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	pack := filepath.Join(l.Location(), "objects", "packs", "0000000002.pack")
	frames, err := os.ReadFile(pack)
	ledgertest.Check(t, err)
	l.Overwrite(pack, bytes.Replace(frames, []byte("lines"), []byte("lanes"), 1))
	if out, err := runPage(t, "docs/format.md", l.Location()); err == nil || !strings.Contains(out, "missing or changed") {
		t.Errorf("a changed object went unnoticed: %s", out)
	}
}

func frozenLedger(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "fixtures", name))); err != nil {
		t.Fatal(err)
	}
	return dir
}
