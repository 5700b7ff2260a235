package ledger_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/record/record/chain"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/ledger"
)

const firstSegment = "chain/000000000001.jsonl"

func replaceInFile(path, old, replacement string) error {
	text, err := os.ReadFile(path)
	if err == nil && !bytes.Contains(text, []byte(old)) {
		err = fmt.Errorf("%s does not hold %q", path, old)
	}
	return errors.Join(err, os.Remove(path), os.WriteFile(path, bytes.ReplaceAll(text, []byte(old), []byte(replacement)), 0o666))
}

func copyOver(from, name string) error {
	text, err := os.ReadFile(filepath.Join(from, name))
	return errors.Join(err, os.WriteFile(name, text, 0o666))
}

func TestVerifyReleaseCatches(t *testing.T) {
	p := newPublisher(t)
	raw := p.add("raw.csv", "raw\n")
	old, _ := p.release(only(raw.ID))
	result := p.add("result.csv", "one\n", raw.ID)
	r, _ := p.release(only(result.ID))
	p.Post("later")
	later, err := p.Checkpoint(t.Context(), ledger.SignOptions{})
	ledgertest.Check(t, err)
	stranger, err := p.Checkpoint(t.Context(), ledger.SignOptions{KeyFile: filepath.Join(t.TempDir(), "key")})
	ledgertest.Check(t, err)
	ancestor := folder.NewObjects("objects").Path(raw.Digest)
	edit := func() error { return replaceInFile("files/result.csv", "one", "two") }
	editWithLine := func() error {
		return errors.Join(edit(), replaceInFile("SHA256SUMS", result.SHA256.String(), fmt.Sprintf("%x", sha256.Sum256([]byte("two\n")))))
	}
	remove := func(names ...string) func() error {
		return func() (err error) {
			for _, name := range names {
				err = errors.Join(err, os.RemoveAll(name))
			}
			return err
		}
	}
	write := func(name, text string) func() error {
		return func() error { return os.WriteFile(name, []byte(text), 0o666) }
	}
	replace := func(name, old, replacement string) func() error {
		return func() error { return replaceInFile(name, old, replacement) }
	}
	for _, c := range []struct {
		name, codes string
		harm        func() error
	}{
		{"nothing", "", write("files/.DS_Store", "")},
		{"a detached signature", "", write("SHA256SUMS.asc", "")},
		{"a changed file", "changed-file", edit},
		{"a file changed with its line", "changed-file changed-manifest", editWithLine},
		{"a missing file", "missing-file", remove("files")},
		{"an added file", "unlisted-file", write("files/extra", "")},
		{"a file in a folder that is named like Finder's", "unlisted-file", func() error {
			return errors.Join(os.Mkdir("files/._more", 0o777), write("files/._more/extra", "")())
		}},
		{"a repository among the files", "unlisted-file", func() error { return os.Mkdir("files/.git", 0o777) }},
		{"a repository around them", "", func() error { return errors.Join(os.Mkdir(".git", 0o777), write(".git/HEAD", "")()) }},
		{"an added file on top", "unlisted-file", write("extra", "")},
		{"a converted file", "line-endings", replace("files/result.csv", "\n", "\r\n")},
		{"a converted manifest", "changed-manifest", replace("SHA256SUMS", "\n", "\r\n")},
		{"a converted chain", "line-endings", replace(firstSegment, "\n", "\r\n")},
		{"an empty manifest", "bad-manifest", write("SHA256SUMS", "")},
		{"no manifest", "missing-manifest", remove("SHA256SUMS")},
		{"a changed picture", "changed-file", write("lineage.svg", "<svg/>")},
		{"another key on the page", "changed-file", replace("README.md", r.PublicKey, stranger.PublicKey)},
		{"a missing ancestor", "missing-object", remove(ancestor)},
		{"a changed ancestor", "bad-object", replace(ancestor, "raw", "war")},
		{"a changed event", "bad-hash", replace(firstSegment, "for raw.csv", "for war.csv")},
		{"no chain", "missing-event", remove("chain")},
		{"no checkpoint", "missing-checkpoint", remove("checkpoint")},
		{"neither manifest nor checkpoint", "missing-checkpoint missing-manifest", remove("checkpoint", "SHA256SUMS")},
		{"an empty checkpoint", "bad-checkpoint", write("checkpoint", "")},
		{"a stranger's checkpoint", "bad-checkpoint", write("checkpoint", stranger.Text)},
		{"a cut tail", "changed-file changed-manifest cut-tail missing-file unlisted-file", func() error { return copyOver(old.Dir, firstSegment) }},
		{"unsigned events", "unsigned-event", func() error { return copyOver(p.Location(), firstSegment) }},
		{"a chain that goes on", "not-released", func() error {
			return errors.Join(copyOver(p.Location(), firstSegment), write("checkpoint", later.Text)())
		}},
		{"text after the chain", "not-released", func() error {
			text, err := os.ReadFile(firstSegment)
			return errors.Join(err, write(firstSegment, string(text)+"{")())
		}},
		{"an earlier release's files", "changed-manifest missing-file unlisted-file", func() error {
			return errors.Join(remove("files/result.csv")(), copyOver(old.Dir, "files/raw.csv"), copyOver(old.Dir, "SHA256SUMS"))
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			ledgertest.Check(t, errors.Join(os.CopyFS(".", os.DirFS(r.Dir)), c.harm()))
			report, err := ledger.VerifyRelease(t.Context(), ".", ledger.VerifyReleaseOptions{Trust: r.PublicKey})
			ledgertest.Check(t, err)
			var codes []string
			for _, fault := range report.Faults {
				codes = append(codes, fault.Code)
			}
			slices.Sort(codes)
			if strings.Join(slices.Compact(codes), " ") != c.codes || report.OK != (c.codes == "") || report.Trusted != report.OK {
				t.Errorf("got %+v, want %s", report.Faults, c.codes)
			}
		})
	}

	for code, options := range map[string]ledger.VerifyReleaseOptions{
		"head-missing": {Head: chain.Hash{1}}, "cut-tail": {Checkpoint: []byte(later.Text)}, "bad-checkpoint": {Trust: stranger.PublicKey},
	} {
		if report, err := ledger.VerifyRelease(t.Context(), r.Dir, options); err != nil || report.OK || report.Faults[0].Code != code {
			t.Errorf("got %+v, %v; want %s", report.Faults, err, code)
		}
	}
	_, err = ledger.VerifyRelease(t.Context(), p.Location(), ledger.VerifyReleaseOptions{})
	ledgertest.WantCode(t, err, "invalid")
}

func TestReleaseGuideWorksWithoutRecord(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the guide's commands are those of Linux")
	}
	for _, program := range []string{"sha256sum", "jq", "b3sum", "python3", "openssl"} {
		testenv.Program(t, program)
	}
	p := newPublisher(t)
	p.add("caf\u00e9 100%.csv", "one\n")
	p.add(`back\slash`, "two\n")
	r, _ := p.release(only())
	t.Chdir(r.Dir)
	page, err := os.ReadFile("README.md")
	ledgertest.Check(t, err)
	blocks := strings.Split(string(page), "```sh\n")[1:]
	harms := [][3]string{{"files/back_slash", "two", "six"}, {"lineage.svg", "<svg", "<SVG"}, {firstSegment, "for back", "FOR BACK"}, {"checkpoint", "record/", "record/x"}}
	if len(blocks) != len(harms) {
		t.Fatalf("the guide has %d steps", len(blocks))
	}
	for i, block := range blocks {
		script, _, _ := strings.Cut(block, "```")
		run := func() ([]byte, error) {
			cmd := exec.Command("sh", "-c", script)
			cmd.Env = append(os.Environ(), "KEY="+r.PublicKey)
			return cmd.CombinedOutput()
		}
		if out, err := run(); err != nil {
			t.Errorf("step %d fails on a sound release: %v\n%s", i+1, err, out)
		}
		ledgertest.Check(t, replaceInFile(harms[i][0], harms[i][1], harms[i][2]))
		if out, err := run(); err == nil {
			t.Errorf("step %d passes though %s was changed:\n%s", i+1, harms[i][0], out)
		}
	}
}
