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
	"github.com/record/record/internal/engine/excerpt"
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

type harm struct {
	name, codes string
	do          func() error
}

func remove(names ...string) func() error {
	return func() (err error) {
		for _, name := range names {
			err = errors.Join(err, os.RemoveAll(name))
		}
		return err
	}
}

func write(name, text string) func() error {
	return func() error { return os.WriteFile(name, []byte(text), 0o666) }
}

func replace(name, old, replacement string) func() error {
	return func() error { return replaceInFile(name, old, replacement) }
}

// wantFaults does each harm to a copy of a release.
func wantFaults(t *testing.T, dir, key string, harms []harm) {
	for _, c := range harms {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			ledgertest.Check(t, errors.Join(os.CopyFS(".", os.DirFS(dir)), c.do()))
			report, err := ledger.VerifyRelease(t.Context(), ".", ledger.VerifyReleaseOptions{Trust: key})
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
}

// withoutEvent takes a line out of the excerpt in the working folder, and proves the rest again.
func (p publisher) withoutEvent(seq uint64) error {
	x, err := excerpt.ReadFolder(".")
	if err != nil {
		return err
	}
	log, tiles := folder.NewLog(p.Location(), folder.Options{}), new(excerpt.Tiles)
	events, err := p.Log(p.t.Context(), ledger.LogRequest{})
	for _, e := range events.Items {
		tiles.Add(e.Hash)
	}
	lines := slices.DeleteFunc(x.Lines, func(line []byte) bool { link, _ := chain.ParseLink(line); return link.Seq == seq })
	proof, _, proveErr := excerpt.Prove(p.t.Context(), log, tiles, lines, x.Checkpoint.Size)
	return errors.Join(err, proveErr, write(folder.EventsFile, string(bytes.Join(lines[:len(lines)-1], nil)))(), write(folder.ProofFile, string(proof.Format()))())
}

func TestVerifyReleaseCatches(t *testing.T) {
	p := newPublisher(t)
	raw := p.add("raw.csv", "raw\n")
	old, _ := p.release(only(raw.ID))
	result := p.add("result.csv", "one\n", raw.ID)
	whole, _ := p.releaseWith(ledger.ReleaseOptions{ReleaseRequest: only(result.ID), WithChain: true})
	r, _ := p.release(only(result.ID))
	p.Post("later")
	later, err := p.Checkpoint(t.Context(), ledger.SignOptions{})
	ledgertest.Check(t, err)
	strangersKey := ledger.SignOptions{KeyFile: filepath.Join(t.TempDir(), "key")}
	stranger, err := p.Checkpoint(t.Context(), strangersKey)
	ledgertest.Check(t, err)
	resign := func() error {
		x, err := excerpt.ReadFolder(".")
		key, keyErr := os.ReadFile(strangersKey.KeyFile)
		signed, signErr := chain.SignCheckpoint(x.Checkpoint, strings.TrimSpace(string(key)))
		return errors.Join(err, keyErr, signErr, write("checkpoint", string(signed))())
	}
	edit := replace("files/result.csv", "one", "two")
	editWithLine := func() error {
		return errors.Join(edit(), replaceInFile("SHA256SUMS", result.SHA256.String(), fmt.Sprintf("%x", sha256.Sum256([]byte("two\n")))))
	}
	wantFaults(t, r.Dir, r.PublicKey, []harm{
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
		{"added commands", "unlisted-file", write("commands.jsonl", "")},
		{"an added file in the excerpt", "unlisted-file", write("excerpt/more.jsonl", "")},
		{"an added chain", "unlisted-file", func() error { return os.CopyFS("chain", os.DirFS(filepath.Join(whole.Dir, "chain"))) }},
		{"a converted file", "line-endings", replace("files/result.csv", "\n", "\r\n")},
		{"a converted manifest", "changed-manifest", replace("SHA256SUMS", "\n", "\r\n")},
		{"a converted excerpt", "line-endings", replace(folder.EventsFile, "\n", "\r\n")},
		{"an empty manifest", "bad-manifest", write("SHA256SUMS", "")},
		{"no manifest", "missing-manifest", remove("SHA256SUMS")},
		{"a changed picture", "changed-file", write("lineage.svg", "<svg/>")},
		{"a changed crate", "changed-file", replace(folder.CrateFile, "raw.csv", "war.csv")},
		{"no statements", "missing-file", remove(folder.ProvenanceFile)},
		{"another key on the page", "changed-file", replace("README.md", r.PublicKey, stranger.PublicKey)},
		{"a changed event", "bad-hash", replace(folder.EventsFile, "for raw.csv", "for war.csv")},
		{"an event that was turned into a hash", "changed-excerpt", func() error { return p.withoutEvent(2) }},
		{"another proof", "bad-proof", func() error { return copyOver(old.Dir, folder.ProofFile) }},
		{"a malformed proof", "bad-proof", write(folder.ProofFile, "what")},
		{"no events", "missing-event", remove(folder.EventsFile)},
		{"no event of the release", "missing-event", remove(folder.ReleaseFile)},
		{"no excerpt", "missing-event", remove("excerpt")},
		{"no checkpoint", "missing-checkpoint", remove("checkpoint")},
		{"neither manifest nor checkpoint", "missing-checkpoint missing-manifest", remove("checkpoint", "SHA256SUMS")},
		{"an empty checkpoint", "bad-checkpoint", write("checkpoint", "")},
		{"a stranger's signature", "bad-checkpoint", resign},
		{"a later checkpoint", "bad-proof", write("checkpoint", later.Text)},
		{"an earlier release's files", "changed-manifest missing-file unlisted-file", func() error {
			return errors.Join(remove("files/result.csv")(), copyOver(old.Dir, "files/raw.csv"), copyOver(old.Dir, "SHA256SUMS"))
		}},
	})
	wantFaults(t, whole.Dir, r.PublicKey, []harm{
		{"no chain", "missing-event", remove("chain")},
		{"a changed event of other work", "bad-hash", replace(firstSegment, "files/raw.csv", "files/war.csv")},
		{"unsigned events", "unsigned-event", func() error { return copyOver(p.Location(), firstSegment) }},
		{"a stranger's signature on the chain", "bad-checkpoint", resign},
		{"a chain with no excerpt", "missing-file missing-object", remove("excerpt")},
	})

	for code, options := range map[string]ledger.VerifyReleaseOptions{
		"head-missing": {Head: chain.Hash{1}}, "cut-tail": {Checkpoint: []byte(later.Text)}, "bad-checkpoint": {Trust: stranger.PublicKey},
	} {
		if report, err := ledger.VerifyRelease(t.Context(), whole.Dir, options); err != nil || report.OK || report.Faults[0].Code != code {
			t.Errorf("got %+v, %v; want %s", report.Faults, err, code)
		}
		report, err := ledger.VerifyRelease(t.Context(), r.Dir, options)
		if code == "cut-tail" {
			ledgertest.WantCode(t, err, "invalid")
		} else if err != nil || report.OK || report.Faults[0].Code != code {
			t.Errorf("with no chain, got %+v, %v; want %s", report.Faults, err, code)
		}
	}
	_, err = ledger.VerifyRelease(t.Context(), p.Location(), ledger.VerifyReleaseOptions{})
	ledgertest.WantCode(t, err, "invalid")
}

func TestReleaseOfFormat1StillVerifies(t *testing.T) {
	dir := filepath.Join(testenv.Root(), "fixtures", "release-1")
	key, err := os.ReadFile(dir + ".pub")
	ledgertest.Check(t, err)
	wantFaults(t, dir, string(key), []harm{
		{"nothing", "", remove()},
		{"no objects", "missing-object", remove("objects")},
		{"a changed picture", "changed-file", write("lineage.svg", "<svg/>")},
		{"a changed event", "bad-hash", replace(firstSegment, `"subject":"counts by`, `"subject":"COUNTS by`)},
		{"no chain", "missing-event", remove("chain")},
		{"no checkpoint", "missing-checkpoint", remove("checkpoint")},
		{"text after the chain", "not-released", func() error {
			text, err := os.ReadFile(firstSegment)
			return errors.Join(err, write(firstSegment, string(text)+"{")())
		}},
	})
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
	for i := range 11 {
		p.Post(fmt.Sprint("other work ", i))
	}
	r, _ := p.release(only())
	t.Chdir(r.Dir)
	page, err := os.ReadFile("README.md")
	ledgertest.Check(t, err)
	blocks := strings.Split(string(page), "```sh\n")[1:]
	harms := [][3]string{{"files/back_slash", "two", "six"}, {"lineage.svg", "<svg", "<SVG"}, {folder.EventsFile, "for back", "FOR BACK"}, {"checkpoint", "record/", "record/x"}}
	if len(blocks) != len(harms)+1 { // the last is for in-toto, and has a test of its own
		t.Fatalf("the guide has %d steps", len(blocks))
	}
	for i, block := range blocks[:len(harms)] {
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
