package manifest_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/manifest"
)

func TestPublishedForms(t *testing.T) {
	says := map[string]string{
		"nfd.sums": "another Unicode form", "windows-separators.sums": "separator", "clearsigned.sums": "PGP",
		"a.txt.sha256": "a.txt ok", "bom-first-wrong.sums": "a.txt changed", "nul-second-wrong.sums": "sub/b.bin changed",
		"line-endings.sums": `"/with space.txt" -text`, "missing.sums": "gone.txt missing", "short-digest.sums": "line 1: the digest has 63 digits",
		"conflict.sums": `"a.txt" is listed with two digests`, "md5.sums": "looks like MD5", "empty.sums": "no entries",
	}
	dir := testenv.Data(t, "checksums")
	table, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
	noError(t, err)
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	if len(rows) != 21 {
		t.Fatalf("%d forms, want 21", len(rows))
	}
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		text, err := os.ReadFile(filepath.Join(dir, cells[0]))
		noError(t, err)
		exit, said := "2", ""
		if m, err := manifest.Read(bytes.NewReader(text), cells[0]); err != nil {
			said = err.Error()
		} else {
			report, err := m.Check(t.Context(), dir, manifest.CheckOptions{})
			noError(t, err)
			exit, said = map[bool]string{true: "0", false: "1"}[report.OK()], fmt.Sprintf("%d files match %s", report.Count(manifest.OK), m.Signature)
			for _, r := range report.Results {
				said += fmt.Sprintf("\n%s %s %s", r.Name, r.Status, r.Detail)
			}
		}
		if exit != cells[1] || !strings.Contains(said, says[cells[0]]) || strings.HasPrefix(cells[2], "4 files") != strings.HasPrefix(said, "4 files") && exit == "0" {
			t.Errorf("%s: exit %s, %s\nwant exit %s, %s", cells[0], exit, said, cells[1], cells[2])
		}
	}
}

const (
	pgpStart = "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA512\n\n"
	pgpSig   = "-----BEGIN PGP SIGNATURE-----\nVersion: 1\n\naGVsbG8=\n=uNh3\n"
	pgpEnd   = "-----END PGP SIGNATURE-----\n"
)

// withDigests puts a digest in place of @ (hex), ^ (upper case) and ~ (base64).
func withDigests(text string) string {
	d := digestOf("x")
	return strings.NewReplacer("@", d.String(), "^", strings.ToUpper(d.String()), "~", base64.StdEncoding.EncodeToString(d[:])).Replace(text)
}

var readable = map[string][]string{
	"@  a\n@ *b\n@ c\n@\td\n  ^  e":  {"a", "b", "c", "d", "e"},
	"@   a \n@  *b\n@ **c\n@  #d\n":  {" a ", "*b", "*c", "#d"},
	"@ Ua\n@ Ub\n":                   {"a", "b"},
	"Origin: x\nSHA256:\n @ 1 a b\n": {"a b"},
	"\"Algorithm\",\"Hash\",\"Path\"\r\n\"SHA256\",\"^\",\"a,b\"\r\n": {"a,b"},
	"@  a\r@  b\r":                 {"a", "b"},
	"@  a\r\r\n\r\n \t\n; note\n":  {"a"},
	"@  a\nb\r\x00@  c\\n\x00\n":   {"a\nb\r", `c\n`},
	"\ufeff@  a\n\ufeff@  b\n":     {"a", "b"},
	"@  ./a//b\n@  a/./b\n":        {"a/b"},
	`\@  a\\b\nc\r`:                {"a\\b\nc\r"},
	`\SHA256 (a\\b) = @`:           {`a\b`},
	"SHA256 (a (1) = b) = @  \n":   {"a (1) = b"},
	"@  a(1) = b\n@ (c)=d":         {"a(1) = b", "(c)=d"},
	"sha256(a)=@\nSHA-256 (b) = ~": {"a", "b"},
	"~  a\nsha256:@  b\n":          {"a", "b"},
	"@\n":                          {"own.iso"},
	"@ *-\n":                       {"own.iso"},
	"@  ./-\n@  stdin\n":           {"-", "stdin"},
	"(stdin)= @\n":                 {"own.iso"},
	"SHA2-256(stdin)= @\n":         {"own.iso"},
	"SHA256 hash of a b:\r\n@\r\nCertUtil: -hashfile command completed successfully.\r\n": {"a b"},
	"untrusted comment: verify with key.pub\nRWQ=\nSHA256 (a) = @\n":                      {"a"},
	pgpStart + "@  a\n- @  b\n" + pgpSig + pgpEnd + "\n":                                  {"a", "b"},
}

func TestReadForms(t *testing.T) {
	for form, want := range readable {
		text := withDigests(form)
		bigEndian, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		noError(t, err)
		for _, text := range []string{text, bigEndian} {
			m, err := manifest.Read(strings.NewReader(text), "downloads/own.iso.SHA256")
			if err != nil {
				t.Errorf("%q: %v", form, err)
			} else if !slices.Equal(namesOf(m), want) || m.Entries[0].Digest != digestOf("x") {
				t.Errorf("%q: got %v, want %q", form, m.Entries, want)
			}
		}
	}
}

var unreadable = map[string]string{
	"@  a\nChecksums:\n":                           "line 2: not a checksum line",
	"@  a\nbad\n@  b\nworse\n":                     "line 4: not a checksum line",
	"@0  a\n":                                      "line 1: the digest has 65 digits",
	"SHA256 (a) = @@\n":                            "looks like SHA-512",
	"@  a\n" + strings.Repeat("0", 40) + "  b":     `line 2: the only digest of "b" looks like SHA-1`,
	"Title: sums\n@  a\n":                          "put # before it",
	"SHA256:\n @ 1 a\nWhirlpool:\n @ 1 b\n":        "line 4: a checksum in the field",
	"SHA256:\n @ a\n":                              "line 2: expected",
	"Hash,Path\n@,a,b\n":                           "line 2: expected a CSV row",
	strings.Repeat("0", 63) + "O  a":               `holds 'O'`,
	"@  a\nRMD160 (b) = @\n":                       `line 2: the line is marked "RMD160"`,
	"@\n":                                          "line 1: the digest has no file name",
	`\@  a\tb`:                                     `line 1: the line starts with \`,
	`\@  a\`:                                       `line 1: the line starts with \`,
	"@  a\n" + strings.Repeat("0", 64) + "  ./a":   "here and on line 1",
	"# only a comment\n":                           "no entries",
	"@  a\n# hides\r@  b\n":                        "line 2: a comment runs on",
	"@  a\x00# hides\n@  b\x00":                    "line 2: a comment runs on",
	"@  a\nSHA256 hash of b:\n":                    `ends before the digest of "b"`,
	"@  a\n" + strings.Repeat("x", 70_000):         "line 2: the line is longer",
	"@  a\n" + pgpStart + "@  b\n":                 "line 2: the PGP signature does not cover",
	pgpStart + "@  a\n" + pgpSig + pgpEnd + "@  b": "line 11: text after the PGP signature",
	pgpStart + "@  a\n" + pgpSig + "@  b\n":        "line 10: text inside the PGP signature",
	pgpStart + "@  a\n":                            "cut short",
	"-----BEGIN PGP SIGNED MESSAGE-----\n@  a\n":   "line 2: expected an empty line",
	"untrusted comment: x\n@  a\n@  b\n":           "line 2: expected a signify signature",
}

func TestReadRefusals(t *testing.T) {
	for form, want := range unreadable {
		_, err := manifest.Read(strings.NewReader(withDigests(form)), "SUMS")
		if _, ok := errors.AsType[*manifest.SyntaxError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %s", form, err, want)
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{'x', byte(e)}, len(p))), nil
}

func TestReadGivesUpOnEndlessGarbage(t *testing.T) {
	for _, r := range []endless{'\n', 'x', 0} {
		if _, err := manifest.Read(r, "SUMS"); err == nil {
			t.Errorf("%q was read", r)
		}
	}
}

// FuzzRead requires that whatever is read can be written in both styles and read back unchanged.
func FuzzRead(f *testing.F) {
	for form := range readable {
		f.Add(withDigests(form))
	}
	for form := range unreadable {
		f.Add(withDigests(form[:min(len(form), 1000)]))
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := manifest.Read(strings.NewReader(text), "own.sha256")
		if err != nil || len(text) > 16<<10 || slices.ContainsFunc(m.Entries, func(e manifest.Entry) bool { return e.Universal }) {
			return
		}
		for _, written := range [][]byte{m.Format(), m.FormatTagged()} {
			again, err := manifest.Read(bytes.NewReader(written), "own.sha256")
			if err != nil || !manifest.Diff(m, again).Empty() {
				t.Fatalf("%q was written as %q, and read as %v, %v", text, written, again, err)
			}
		}
	})
}
