package web_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/record/record/internal/cli"
	"github.com/record/record/internal/dev/browsertest"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"record": func() { os.Exit(cli.Main()) }})
}

// must takes the two results of a call, and panics on an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A page is a tab on a real record serve, and a handle that writes to its folder.
type page struct {
	browsertest.Tab
	l         *ledger.Ledger
	past      *time.Duration // how long ago the handle's writes are dated
	url, link string
	stop      func()
}

func newPage(b browsertest.Tab) *page {
	p := &page{Tab: b, past: new(time.Duration)}
	options := ledger.Options{Actor: "ana", Now: func() time.Time { return time.Now().Add(-*p.past) }}
	p.l = must(ledger.Init(b.Context(), filepath.Join(b.TempDir(), "ledger"), ledger.Settings{}, options))
	b.Cleanup(func() { ledgertest.Check(b, p.l.Close()) })
	p.serve("127.0.0.1:0")
	return p
}

func (p *page) serve(address string) {
	command := exec.Command("record", "serve", "--ledger", p.l.Location(), "--as", "mia", "--listen", address, "--json")
	command.Env = append(os.Environ(), "RECORD_CONFIG="+p.TempDir())
	out := must(command.StdoutPipe())
	ledgertest.Check(p, command.Start())
	p.stop = sync.OnceFunc(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	p.Cleanup(p.stop)
	var served struct{ URL, Link string }
	ledgertest.Check(p, json.UnmarshalDecode(jsontext.NewDecoder(out), &served, json.MatchCaseInsensitiveNames(true)))
	p.url, p.link = served.URL, served.Link
}

// signIn opens the link that the server printed, and notes what the page's policy forbids from then on.
func (p *page) signIn() {
	p.Helper()
	p.Navigate(p.link)
	p.Await(`document.querySelector(".tiles a").textContent.endsWith("open")`, "true")
	p.Eval(`globalThis.faults = [], ["securitypolicyviolation", "error", "unhandledrejection"].map(type => addEventListener(type, e => faults.push(type + " " + (e.message ?? e.reason ?? e.violatedDirective))))`)
}

func (p *page) visit(path, shows string) {
	p.Helper()
	// The view before may show the same words, and a new view takes the focus.
	p.Eval(fmt.Sprintf(`location.hash === %q ? document.querySelector("#view").focus() : (document.activeElement.blur(), location.hash = %[1]q)`, "#/"+path))
	p.Await("document.activeElement.id", "view")
	p.sees("#view", shows)
}

func (p *page) sees(selector, text string) {
	p.Helper()
	p.Await(fmt.Sprintf(`document.querySelector(%q).innerText.includes(%q)`, selector, text), "true")
}

// lists waits for a panel to have those rows, in that order.
func (p *page) lists(panel string, ids ...string) {
	p.Helper()
	p.Await(fmt.Sprintf(`[...document.querySelectorAll('[aria-label=%q] .rows > li')].map(row => row.dataset.key).join(" ")`, panel), strings.Join(ids, " "))
}

func (p *page) post(subject string, urgency int) string {
	return must(p.l.PostNeed(p.Context(), ledger.PostNeedRequest{Kind: "count", Subject: subject, Urgency: urgency})).ID
}

func (p *page) claim(actor, need string, lease time.Duration) ledger.Grant {
	return must(p.l.As(actor).Claim(p.Context(), ledger.ClaimRequest{Need: need, Lease: lease}))
}

func (p *page) submit(g ledger.Grant, req ledger.SubmitRequest) ledger.Artifact {
	req.Need, req.Token = g.Need, g.Token
	return must(p.l.As(g.Actor).Submit(p.Context(), req)).Artifacts[0]
}

func (p *page) ask(text, fallback string) string {
	return must(p.l.As("ben").Ask(p.Context(), ledger.AskRequest{To: ledger.Human, Text: text, Default: fallback})).ID
}

func files(name, text string) []ledger.File { return []ledger.File{{Name: name, Text: text}} }
