package web_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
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
	"github.com/record/record/internal/dev/pgtest"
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

// A page is a tab on a real record serve, and a handle that writes to its ledger.
type page struct {
	browsertest.Tab
	l        *ledger.Ledger
	location string
	database *pgtest.Server // if there is one, the ledger is in it, and the browser comes through a proxy
	past     *time.Duration // how long ago the handle's writes are dated, unless a database's clock dates them
	address  string         // on which the server listens
	url      string         // of the page
	link     string
	stop     func()
}

func newPage(b browsertest.Tab, database *pgtest.Server) *page {
	p := &page{Tab: b, location: filepath.Join(b.TempDir(), "ledger"), database: database, past: new(time.Duration)}
	if database != nil {
		p.location = database.URL()
	}
	options := ledger.Options{Actor: "ana", Now: func() time.Time { return time.Now().Add(-*p.past) }}
	p.l = must(ledger.Init(b.Context(), p.location, ledger.Settings{}, options))
	b.Cleanup(func() { ledgertest.Check(b, p.l.Close()) })
	_, code, _ := strings.Cut(p.serve("127.0.0.1:0"), "#")
	if p.url = "http://" + p.address; database != nil {
		p.url = p.proxy(p.url)
	}
	p.link = p.url + "/#" + code
	return p
}

// proxy offers a server over TLS under a path, and returns that URL. Any other path fails the test.
func (p *page) proxy(server string) string {
	const prefix = "/teams/survey"
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(server)))
	forward.ErrorLog = log.New(io.Discard, "", 0)
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, prefix+"/") {
			p.Errorf("the page asked for %s, outside its prefix", r.URL)
		}
		http.StripPrefix(prefix, forward).ServeHTTP(w, r)
	}))
	front.EnableHTTP2, front.Config.ErrorLog = true, forward.ErrorLog
	front.StartTLS()
	p.Cleanup(func() {
		p.stop()
		front.CloseClientConnections()
		front.Close()
	})
	return front.URL + prefix
}

// damage changes the stored bytes of an artifact.
func (p *page) damage(a ledger.Artifact) {
	digest := a.Digest.String()
	if p.database != nil {
		p.database.Query(fmt.Sprintf(`SET search_path = %s;
			UPDATE objects SET data = set_byte(data, 0, 0) WHERE digest = '\x%s';
			UPDATE chunks SET data = set_byte(data, 0, 0) WHERE upload = (SELECT upload FROM objects WHERE digest = '\x%[2]s')`,
			must(url.Parse(p.location)).Query().Get("schema"), digest))
		return
	}
	object := ledgertest.ObjectFile(p, p.location, a.Digest)
	ledgertest.Check(p, os.WriteFile(object, make([]byte, a.Size), 0o666))
}

// serve starts the server, and returns the sign-in link that it prints.
func (p *page) serve(address string) string {
	command := exec.Command("record", "serve", "--ledger", p.location, "--as", "mia", "--listen", address, "--json")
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
	p.address = strings.TrimPrefix(served.URL, "http://")
	return served.Link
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

// settled waits until no button has just moved, and returns the middle of one.
func (p *page) settled(selector string) (x, y float64) {
	p.Helper()
	p.Middle(selector)
	p.Await("document.getAnimations().length", "0")
	return p.Middle(selector)
}

// press clicks a button that takes no click just after it has moved.
func (p *page) press(selector string) {
	p.Helper()
	p.ClickAt(p.settled(selector))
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
