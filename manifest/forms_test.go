package manifest_test

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/blake3"

	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/manifest"
)

func hex256(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
func hex512(text string) string { return fmt.Sprintf("%x", sha512.Sum512([]byte(text))) }
func hexMD5(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }
func hexB3(text string) string  { return fmt.Sprintf("%x", blake3.Sum256([]byte(text))) }

func read(t *testing.T, text, file string, algorithm manifest.Algorithm) *manifest.Manifest {
	t.Helper()
	m, err := manifest.ReadAs(strings.NewReader(text), file, algorithm)
	noError(t, err)
	return m
}

func TestOtherToolsForms(t *testing.T) {
	dir := testenv.Data(t, "cases/manifests")
	spoiled := folderOf(t, files{"a.txt": "other\n", "b.txt": "other\r\n"})
	for file, names := range map[string][]string{
		"SHA512SUMS": {"a.txt", "b.txt"}, "B3SUMS": {"a.txt", "b.txt"}, "mixed.sums": {"a.txt", "b.txt"}, "Release": {"a.txt", "b.txt"},
		"powershell.csv": {"a.txt"}, "certutil-spaced.txt": {"a.txt"}, "universal.sums": {"b.txt"},
	} {
		text, err := os.ReadFile(filepath.Join(dir, file))
		noError(t, err)
		m := read(t, string(text), file, "")
		expect(t, m, dir, manifest.CheckOptions{}, strings.Join(names, ":ok ")+":ok")
		expect(t, m, spoiled, manifest.CheckOptions{}, strings.Join(names, ":changed ")+":changed")
	}
}

func TestListsOfRealPrograms(t *testing.T) {
	dir := folderOf(t, files{"a": "one\r\ntwo\rthree\n", "b": "\x00\r\n", "long": strings.Repeat("x", 128<<10-1) + "\r\n"})
	for _, c := range []struct{ command, file string }{
		{"sha224sum", "SUMS"}, {"sha384sum", "SUMS"}, {"sha512sum --tag", "SUMS"}, {"b2sum", "B2SUMS"}, {"b2sum -l 256 --tag", "SUMS"},
		{"shasum -a 256 -U", "SUMS"}, {"shasum -a 512 -U", "SUMS"}, {"shasum -a 512256 --tag", "SUMS"}, {"shasum -a 512224 --tag", "SUMS"},
		{"openssl dgst -sha3-256", "SUMS"}, {"openssl dgst -sha3-512 -r", "SHA3-512SUMS"}, {"openssl dgst -blake2b512", "SUMS"},
	} {
		t.Run(c.command, func(t *testing.T) {
			words := strings.Fields(c.command + " a b long")
			command := exec.Command(testenv.Program(t, words[0]), words[1:]...)
			command.Dir = dir
			text, err := command.Output()
			noError(t, err)
			expect(t, read(t, string(text), c.file, ""), dir, manifest.CheckOptions{}, "a:ok b:ok long:ok")
		})
	}
}

func TestWhichDigestsCount(t *testing.T) {
	dir := folderOf(t, files{"a": "1", "Users": "1", "file b": "1", "bin": "\x00\r"})
	for _, c := range []struct {
		text  string
		asked manifest.Algorithm
		want  string
	}{
		{hex256("1") + "  a\n" + hex512("2") + "  a", "", "a:changed"},
		{strings.Repeat("0", 64) + "  a\n" + hex512("1") + "  a", "", "a:changed"},
		{hexMD5("2") + "  a\n" + hex256("1") + "  a", "", "a:ok"},
		{"MD5 (a) = " + hexMD5("2") + "\nSHA256 (a) = " + hex256("1"), manifest.MD5, "a:changed"},
		{hexMD5("1") + "  a", manifest.MD5, "a:ok"},
		{hexB3("1") + "  a", manifest.BLAKE3, "a:ok"},
		{hex256("1") + " Users", "", "Users:ok"},
		{hex256("1") + " Ugone\n" + hex256("1") + " a", "", "Ugone:missing a:ok"},
		{hex256("\x00\n") + " Ubin", "", "bin:changed"},
		{"SHA256 hash of file b:\n" + hex256("1"), "", "file b:ok"},
		{"#TYPE x\nsep=;\nPath;Hash\nC:\\My\\a;" + hex512("1") + "\n;\nC:\\My\\sub\\c;" + hex256("1"), "", "a:ok sub/c:missing"},
		{"Format: 1.8\nChanges:\n text\nChecksums-Sha256:\n " + hex256("1") + " 1 a\nFiles:\n " + hexMD5("1") + " 1 utils optional a", "", "a:ok"},
	} {
		expect(t, read(t, c.text, "SUMS", c.asked), dir, manifest.CheckOptions{}, c.want)
	}
}

func TestAlgorithmInAFilesName(t *testing.T) {
	for want, names := range map[manifest.Algorithm][]string{
		manifest.BLAKE3:   {"B3SUMS", "b3sums.txt", "a.iso.b3", "a.iso.b3sum", "BLAKE3SUMS.asc", "tool_checksums-blake3.txt", "blake3-checksums.txt"},
		manifest.SHA256:   {"SHA256SUMS", "blake3-1.5.tar.gz.sha256", "b3/a.sha-256"},
		manifest.SHA3x256: {"SHA3-256SUMS"},
		"":                {"tool-1.0-b3.txt", "blake3-1.5-checksums.txt", "lab3.sums", "SUMS"},
	} {
		for _, name := range names {
			if got := manifest.AlgorithmOf(name); got != want {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}

func TestAnotherAlgorithmIsSuggested(t *testing.T) {
	dir := folderOf(t, files{"a": "1", "b": "2"})
	suggested := func(text, want string) *manifest.Report {
		return expect(t, read(t, text, "SUMS", ""), dir, manifest.CheckOptions{}, want)
	}
	if r := suggested(hexB3("1")+"  a\n"+hexB3("2")+"  b", "a:changed b:changed"); !r.OtherFits || !slices.Equal(r.Others, []manifest.Algorithm{manifest.BLAKE3}) {
		t.Errorf("for BLAKE3: %+v", r)
	}
	if r := suggested(hex256("3")+"  a", "a:changed"); r.OtherFits || !slices.Contains(r.Others, manifest.BLAKE3) {
		t.Errorf("for a changed file: %+v", r)
	}
	if r := suggested(hex256("3")+"  a\n"+hex256("2")+"  b", "a:changed b:ok"); r.Others != nil {
		t.Errorf("where one file matches: %+v", r)
	}
}

func TestDiffAcrossAlgorithms(t *testing.T) {
	older := read(t, fmt.Sprintf("%s  same\n%s  same\n%s  edit\n%s  old\n%s  unknown\n", hex256("1"), hex512("1"), hex512("2"), hex512("3"), hex256("4")), "SUMS", "")
	newer := read(t, fmt.Sprintf("%s  same\n%s  edit\n%s  new\n%s  unknown\n", hex512("1"), hex512("5"), hex512("3"), hex512("4")), "SUMS", "")
	d := manifest.Diff(older, newer)
	if len(d.Added)+len(d.Removed) > 0 || len(d.Changed) != 1 || len(d.Renamed) != 1 || len(d.Incomparable) != 1 || d.Incomparable[0].New.Name != "unknown" {
		t.Errorf("%+v", d)
	}
	if d := manifest.Diff(read(t, hex256("1")+" Users", "SUMS", ""), listing("Users", "1")); !d.Empty() {
		t.Errorf("a name that starts with U: %+v", d)
	}
}

func TestCertificateBesideASignature(t *testing.T) {
	contents := files{"a": "1", "SUMS": "", "SUMS.pem": "", "SUMS.cert": "", "key.pem": ""}
	for _, want := range []string{"a:ok SUMS.cert:unlisted SUMS.pem:unlisted key.pem:unlisted", "a:ok key.pem:unlisted"} {
		dir := folderOf(t, contents)
		expect(t, listing("a", "1"), dir, manifest.CheckOptions{Complete: true, Options: manifest.Options{Self: filepath.Join(dir, "SUMS")}}, want)
		contents["SUMS.sig"] = ""
	}
}

func TestBagIsCheckedWhole(t *testing.T) {
	const gone = "(gone)"
	info := "Payload-Oxum: 2.2\n"
	sound := files{
		"bagit.txt": "BagIt-Version: 1.0\r\nTag-File-Character-Encoding: UTF-8\r\n", "bag-info.txt": info, "data/a": "1", "data/5%": "2", "notes": "",
		"manifest-sha256.txt":    hex256("1") + " data/a\n" + hex256("2") + "\t \tdata/5%25\n",
		"manifest-sha512.txt":    hex512("1") + "  data/a\n" + hex512("2") + "  data/5%\n",
		"tagmanifest-sha256.txt": hex256(info) + "  bag-info.txt\n",
	}
	for _, c := range []struct {
		change files
		want   string
	}{
		{nil, "data/a:ok data/5%:ok bag-info.txt:ok"},
		{files{"data/a": "3"}, "data/a:changed data/5%:ok bag-info.txt:ok"},
		{files{"data/a": gone, "data/5%": gone}, "data/a:missing data/5%:missing bag-info.txt:ok"},
		{files{"data/.git/x": ""}, "data/a:ok data/5%:ok bag-info.txt:ok data/.git/x:unlisted"},
		{files{"bag-info.txt": info + "More: x\n"}, "data/a:ok data/5%:ok bag-info.txt:changed"},
		{files{"manifest-sha512.txt": hex512("1") + "  data/a\n"}, "data/a:ok data/5%:unlisted bag-info.txt:ok"},
		{files{"manifest-sha512.txt": hex512("3") + "  data/a\n" + hex512("2") + "  data/5%\n"}, "data/a:changed data/5%:ok bag-info.txt:ok"},
		{files{"data/5%": gone, "manifest-sha512.txt": gone, "manifest-sha256.txt": hex256("1") + " data/a"}, "data/a:ok bag-info.txt:changed"},
		{files{
			"bagit.txt": "BagIt-Version: 0.97\nTag-File-Character-Encoding: ISO-8859-1", "data/5%": gone, "data/é%25": "2",
			"manifest-sha512.txt": gone, "manifest-sha256.txt": hex256("1") + " data/a\n" + hex256("2") + " data/\xe9%25",
		}, "data/a:ok data/é%25:ok bag-info.txt:ok"},
		{files{"manifest-sha256.txt": hex256("1") + " data/../notes"}, "refused: wrong manifest"},
		{files{"manifest-crc32.txt": ""}, "refused: no algorithm"},
		{files{"bagit.txt": ""}, "refused: BagIt-Version"},
		{files{"manifest-sha256.txt": gone, "manifest-sha512.txt": gone}, "refused: no manifest"},
		{files{"manifest-sha256.txt": gone, "manifest-sha512.txt": gone, "manifest-md5.txt": hexMD5("1") + " data/a"}, "refused: --algorithm md5"},
	} {
		contents := maps.Clone(sound)
		maps.Copy(contents, c.change)
		maps.DeleteFunc(contents, func(_, text string) bool { return text == gone })
		dir := folderOf(t, contents)
		m, err := manifest.ReadBag(dir, "")
		if reason, refused := strings.CutPrefix(c.want, "refused: "); refused {
			if err == nil || !strings.Contains(err.Error(), reason) {
				t.Errorf("got %v, want %s", err, c.want)
			}
			continue
		}
		noError(t, err)
		if expect(t, m, dir, manifest.CheckOptions{}, c.want); c.change == nil {
			expect(t, m, dir, manifest.CheckOptions{Complete: true}, c.want+" notes:unlisted")
		}
	}
}
