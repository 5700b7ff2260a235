package web_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

// analyse runs a small analysis twice with the real program, and vetoes one of its readings.
func (p *page) analyse() {
	dir := p.TempDir()
	write := func(path, text string) {
		ledgertest.Check(p, os.MkdirAll(filepath.Join(dir, filepath.Dir(path)), 0o777))
		ledgertest.Check(p, os.WriteFile(filepath.Join(dir, path), []byte(text), 0o666))
	}
	run := func(args ...string) {
		command := exec.Command("record", append([]string{"run", "--ledger", p.location, "--as", "ana"}, args...)...)
		command.Dir, command.Env = dir, append(os.Environ(), "RECORD_CONFIG="+p.TempDir(), "RECORD_WORKSPACE="+dir)
		if out, err := command.CombinedOutput(); err != nil {
			p.Fatalf("record run: %v\n%s", err, out)
		}
	}
	for i := range 7 {
		write(fmt.Sprintf("gauges/%d.csv", i), fmt.Sprintln("level", i))
	}
	write("out/.keep", "")
	merge := []string{"--in", "gauges", "--out", "out/all.csv", "--", "sh", "-c", "cat gauges/*.csv > out/all.csv"}
	run(merge...)
	run("--in", "out/all.csv", "--out", "out/count & <b>.txt", "--", "sh", "-c", "wc -l < out/all.csv > 'out/count & <b>.txt'")
	write("gauges/5.csv", "level 55\n")
	run(merge...)
	must(p.l.As("cy").Veto(p.Context(), ledger.RemarkRequest{Artifact: "gauges/5.csv", Source: "the station's log", Reason: "Gauge 5 was under repair"}))
}

func (p *page) stepOf(path string) string { return must(p.l.GetArtifact(p.Context(), path)).Inputs }

func testFiles(p *page) {
	const count = "out/count & <b>.txt"
	p.signIn()
	p.visit("files", "No file has a recorded path yet")
	p.analyse()
	p.lists("Files", "gauges/", "out/all.csv", count)
	p.sees(`[data-key="out/all.csv"]`, "tainted")
	p.sees(`[data-key="out/all.csv"]`, "2 versions")
	p.sees(`[data-key="gauges/"]`, "1 vetoed")

	p.Click(`[data-key="gauges/"] a`)
	p.sees(`[data-key="gauges/5.csv"]`, "vetoed")
	p.Eval(`location.hash += "&limit=4"`)
	p.lists("Files", strings.Fields("gauges/0.csv gauges/1.csv gauges/2.csv gauges/3.csv")...)
	p.Click(`[aria-label="More files"] a`)
	p.lists("Files", strings.Fields("gauges/4.csv gauges/5.csv gauges/6.csv")...)
	p.visit("files?limit=1", "7 files")
	p.Click(`[aria-label="More files"] a`)
	p.lists("Files", "out/all.csv", count)

	p.Click(`[data-key="out/all.csv"] .subject`)
	p.Await(`[...document.querySelectorAll('[aria-label="Versions"] .end')].map(marks => marks.textContent)`, "tainted,")
	p.Click(`[aria-label="Versions"] .body p a`)
	p.sees(`[aria-label="Step"]`, "sh -c 'cat gauges/*.csv > out/all.csv'")
	p.Eval(`location.hash += "?limit=1"`)
	p.lists("Inputs", must(p.l.GetArtifact(p.Context(), "gauges/5.csv")).ID)

	p.search(p.stepOf(count))
	p.sees(`[aria-label="Inputs"]`, "has a newer version")
	p.Click(`[aria-label="Outputs"] .subject`)
	p.Await(`document.querySelector("h1").textContent`, "count & <b>.txt")

	command := must(p.l.ListAttempts(p.Context(), ledger.ListAttemptsRequest{Need: must(p.l.GetArtifact(p.Context(), count)).Need})).Items[0].Artifacts[0]
	must(p.l.Redact(p.Context(), ledger.RedactRequest{ID: command, Reason: "it had a password"}))
	p.visit(p.stepOf(count), "it had a password")
	p.visit("file?path=nowhere", "")
	p.sees("#trouble", "nowhere")
	p.Expect("faults", "")
}
