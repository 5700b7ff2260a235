// Package browsertest gives tests a tab in a headless Chromium or Firefox. It drives both through
// WebDriver BiDi, so a test is written once.
package browsertest

import (
	"strings"
	"testing"
	"time"
)

// longestWait is generous, for a loaded machine.
const longestWait = 90 * time.Second

// A Tab is one page of the browser. Its methods fail its test on an error.
type Tab struct {
	*testing.T
	Browser Browser
	session *session
	id      string
}

// Each runs a subtest in each browser, one browser at a time.
func Each(t *testing.T, test func(Tab)) {
	for _, browser := range []Browser{Chromium, Firefox} {
		t.Run(string(browser), func(t *testing.T) { test(Open(t, browser)) })
	}
}

// Open starts a browser that ends with the test. It takes any certificate, and looks up no host's name.
func Open(t *testing.T, browser Browser) Tab {
	b := Tab{T: t, Browser: browser, session: start(t, browser)}
	return b.NewWindow()
}

// In returns the same tab for a subtest.
func (b Tab) In(t *testing.T) Tab {
	b.T = t
	return b
}

// NewWindow opens another tab of the same browser until the test ends. It has a window of its own,
// so neither tab is hidden.
func (b Tab) NewWindow() Tab {
	b.Helper()
	var made struct{ Context string }
	b.check(b.session.call("browsingContext.create", object{"type": "window"}, &made))
	b.id = made.Context
	b.Cleanup(func() { _ = b.session.call("browsingContext.close", object{"context": b.id}, nil) })
	b.Resize(1280, 860)
	return b
}

func (b Tab) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// do sends a command about this tab.
func (b Tab) do(method string, params object, result any) {
	b.Helper()
	params["context"] = b.id
	b.check(b.session.call(method, params, result))
}

// Navigate opens an address, and waits until it has loaded.
func (b Tab) Navigate(url string) {
	b.Helper()
	b.do("browsingContext.navigate", object{"url": url, "wait": "complete"}, nil)
}

// Reload loads the page again, and waits until it has loaded.
func (b Tab) Reload() {
	b.Helper()
	b.do("browsingContext.reload", object{"wait": "complete"}, nil)
}

// Resize sets the size of the page, in CSS pixels.
func (b Tab) Resize(width, height int) {
	b.Helper()
	b.do("browsingContext.setViewport", object{"viewport": object{"width": width, "height": height}}, nil)
}

// Screenshot returns the window as a PNG.
func (b Tab) Screenshot() []byte {
	b.Helper()
	return b.screenshot("viewport")
}

// FullScreenshot returns the whole page as a PNG, however long it is.
func (b Tab) FullScreenshot() []byte {
	b.Helper()
	return b.screenshot("document")
}

// Print returns the page as a PDF, as the browser would print it.
func (b Tab) Print() []byte {
	b.Helper()
	var document struct{ Data []byte }
	b.do("browsingContext.print", object{"shrinkToFit": false}, &document)
	return document.Data
}

func (b Tab) screenshot(origin string) []byte {
	b.Helper()
	var picture struct{ Data []byte }
	b.do("browsingContext.captureScreenshot", object{"origin": origin}, &picture)
	return picture.Data
}

func (b Tab) eval(script string) (string, error) {
	return b.session.evaluate(b.id, "(async () => String(await ("+script+")))()")
}

// Eval returns the value of an expression as text.
func (b Tab) Eval(script string) string {
	b.Helper()
	got, err := b.eval(script)
	b.check(err)
	return got
}

// Expect checks the value of an expression.
func (b Tab) Expect(script, want string) {
	b.Helper()
	if got := b.Eval(script); got != want {
		b.Errorf("%s is %q, want %q", script, got, want)
	}
}

// Await waits for an expression to have a value. Until then it may also throw.
func (b Tab) Await(script, want string) {
	b.Helper()
	b.await(script, want, func(got string) bool { return got == want })
}

func (b Tab) await(script, want string, fits func(got string) bool) string {
	b.Helper()
	for deadline := time.Now().Add(longestWait); ; time.Sleep(50 * time.Millisecond) {
		got, err := b.eval(script)
		if err == nil && fits(got) {
			return got
		}
		if time.Now().After(deadline) {
			page := strings.Join(strings.Fields(b.Eval("document.body.innerText.slice(0, 2000)")), " ")
			b.Fatalf("%s is %q (%v), want %q; the page says:\n%s", script, got, err, want, page)
		}
	}
}
