// Package browsertest gives tests a tab in a headless Chromium.
package browsertest

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/record/record/internal/dev/testenv"
)

// Both are generous, for a loaded machine.
const (
	browserLife = 10 * time.Minute
	longestWait = 45 * time.Second
)

// A Tab is one page of the browser. Its methods fail its test on an error.
type Tab struct {
	*testing.T
	ctx context.Context
}

// Open starts a browser that ends with the test.
func Open(t *testing.T) Tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.WindowSize(1280, 900), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(2*longestWait))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, expire := context.WithTimeout(context.WithoutCancel(t.Context()), browserLife)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); stop(); expire() })
	return Tab{t, ctx}
}

// In returns the same tab for a subtest.
func (b Tab) In(t *testing.T) Tab { return Tab{t, b.ctx} }

// Do runs steps.
func (b Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// Press types keys.
func (b Tab) Press(keys string) {
	b.Helper()
	b.Do(chromedp.KeyEvent(keys))
}

func (b Tab) eval(script string) (string, error) {
	return chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String(await ("+script+")))()", chromedp.EvalAwaitPromise))
}

// Eval returns the value of an expression as text.
func (b Tab) Eval(script string) string {
	b.Helper()
	got, err := b.eval(script)
	if err != nil {
		b.Fatal(err)
	}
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
	for deadline := time.Now().Add(longestWait); ; time.Sleep(50 * time.Millisecond) {
		got, err := b.eval(script)
		if err == nil && got == want {
			return
		}
		if time.Now().After(deadline) {
			b.Fatalf("%s is %q (%v), want %q; the page says:\n%s", script, got, err, want, b.Eval("document.body.innerText.slice(0, 2000)"))
		}
	}
}

// Screenshot returns the window as a PNG.
func (b Tab) Screenshot() []byte {
	b.Helper()
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err != nil {
		b.Fatal(err)
	}
	return picture
}
