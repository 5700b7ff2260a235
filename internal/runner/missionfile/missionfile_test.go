package missionfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/record/record/ledger"
)

const plain = `name: survey
budget: {ceiling: 0.30, reserve: 0.1}
deadline: 30m
needs:
  - {kind: count, subject: "007 🙂"}
`

func load(t *testing.T, text string) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mission.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(t.Context(), path)
}

func TestSpellingsOfOneMissionAgree(t *testing.T) {
	want := ledger.StartMissionRequest{
		Name: "survey", Budget: ledger.Budget{Ceiling: "0.3", Reserve: "0.1"}, Deadline: 30 * time.Minute,
		Verifiers: ledger.Verifiers{{Builtin: "output"}, {Builtin: "evidence"}, {Builtin: "cost"}},
		Needs:     []ledger.MissionNeed{{Kind: "count", Subject: "007 🙂"}},
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, text := range map[string]string{
		"plain": plain, "crlf": strings.ReplaceAll(plain, "\n", "\r\n"), "bom": "\uFEFF" + plain, "utf-16": utf16,
		"markers":   "---\n" + plain + "---\n",
		"built-ins": plain + "verifiers: [{builtin: Output}, {builtin: evidence}, {builtin: cost}]\nquorum: 0\n",
		"days":      strings.Replace(plain, "30m", "0d 30m", 1),
		"merge key": strings.Replace(plain, "kind: count", "<<: {kind: count, subject: other}", 1),
		"json": "{\n\t\"name\":\"survey\",\n\t\"budget\":{\"ceiling\":3e-1,\"reserve\":\"0.1\"},\"deadline\":\"30 m\",\n" +
			`"needs":[{"kind":"count","subject":"007 \ud83d\ude42"}]}`,
	} {
		f, err := load(t, text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(want, f.Request); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	const three = "verifiers: [{name: x, actor: x}, {name: y, actor: y}, {name: z, actor: z}]\n"
	for text, want := range map[string]string{
		plain + "verifiers: [{name: x, command: [./a.sh]}, {name: y, command: [sub/../a.sh]}]\n": "listed twice",

		"":                             "it is empty",
		"[":                            "neither YAML nor JSON",
		"- name":                       "must be keys and values",
		plain + "---\n" + plain:        "a file of its own",
		plain + "verifiers: []":        "list of verifiers is empty",
		plain + "verifiers:":           "list of verifiers is empty",
		plain + "verifiers: null":      "list of verifiers is empty",
		plain + "verifiers: none":      "must be a list",
		plain + "verifiers: [null]":    "must be keys and values",
		plain + "verifiers: [{}]":      "must be a built-in, or have a name",
		plain + "Verifiers: []":        `line 6: the mission has the unknown key "Verifiers"`,
		plain + "skip_gate: true":      "unknown key",
		plain + "name: again":          "the key name twice",
		plain + "quorum: 1":            "above the number of voters",
		plain + three + "quorum: 4":    "above the number of voters",
		plain + three + "quorum: 1":    "below a majority",
		plain + three + "quorum: 0":    "below a majority",
		plain + three + "quorum:":      "quorum must be one plain value",
		plain + three + "quorum: 2.5":  "whole number",
		plain + "attempts: 0":          "at least 1",
		plain + "  - {kind: count}":    "line 6: a need has no subject",
		plain + "  - {kind: a, to: b}": `unknown key "to"`,

		plain + "verifiers: [{builtin: cost}, {builtin: cost}]":                       "listed twice",
		plain + "verifiers: [{name: x, actor: a}, {name: X, actor: b}]":               "listed twice",
		plain + "verifiers: [{name: x, actor: a}, {name: y, actor: a}]":               "listed twice",
		plain + "verifiers: [{name: x, command: [a, b]}, {name: y, command: [a, b]}]": "listed twice",
		plain + "verifiers: [{builtin: truth}]":                                       "no built-in",
		plain + "verifiers: [{builtin: cost, actor: a}]":                              "takes no name",
		plain + "verifiers: [{name: cost, actor: a}]":                                 "belongs to a built-in",
		plain + "verifiers: [{name: x}]":                                              "either a command or an actor",
		plain + "verifiers: [{name: x, actor: a, command: [b]}]":                      "either a command or an actor",
		plain + "verifiers: [{name: x, actor: a, good: [b]}]":                         "belong to a verifier with a command",
		plain + "verifiers: [{name: x, command: go test}]":                            "list of words",
		plain + "verifiers: [{name: x, command: []}]":                                 "list of words",

		strings.Replace(plain, "30m", "30", 1):            "with its unit",
		strings.Replace(plain, "deadline: 30m\n", "", 1):  "has no deadline",
		strings.Replace(plain, ", reserve: 0.1", "", 1):   "has no reserve",
		strings.Replace(plain, "0.30", `"1,000"`, 1):      "has a comma",
		strings.Replace(plain, "0.30", ".inf", 1):         "is no amount",
		"name: a\ndeadline: 1h\nneeds: []\nbudget:\n":     "has no budget",
		"&a {name: *a, budget: *a, deadline: *a, <<: *a}": "nests deeper",
	} {
		if _, err := load(t, text); ledger.Code(err) != "invalid" || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAliasesCannotBlowAFileUp(t *testing.T) {
	text := plain + "  - &big {kind: a, subject: b, after: [" + strings.Repeat("x,", 5000) + "]}\n" + strings.Repeat("  - *big\n", 5000)
	if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), "4,000,000 values") {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(plain + "quorum: 1\nverifiers: [&v {name: x, command: [./a], good: a, bad: [b]}, {<<: *v, name: y}]")
	f.Add(`{"name":"\u0061","budget":{"ceiling":1,"reserve":1},"deadline":"1h","needs":[],"verifiers":null}`)
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := parse([]byte(text), "."); err == nil && (len(file.Request.Verifiers) == 0 || file.Request.Deadline <= 0 || file.Request.Budget.Ceiling == "") {
			t.Errorf("a mission without its gate, budget or deadline: %+v", file.Request)
		}
	})
}

func TestAFileThatWouldSwellIsRefused(t *testing.T) {
	deep := strings.Repeat("[", 9000) + strings.Repeat("]", 9000)
	for text, want := range map[string]string{
		`{"name":"\\t","needs":[` + strings.Repeat(deep+",", 3) + `1]}`:                                          "nests deeper",
		"needs: [" + strings.Repeat("a,", maxMarks) + "a]":                                                       "separators",
		"needs:\n" + strings.Repeat("-\n", maxMarks):                                                             "separators",
		"needs: [&a {kind: k, subject: " + strings.Repeat("x", 1<<16) + "}" + strings.Repeat(", *a", 2000) + "]": "MiB of text",
	} {
		if _, err := parse([]byte(text), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}
