package browsertest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/browsertest"
)

const page = `<!doctype html><html lang="en"><title>Sample</title><main><h1>Sample</h1>
<p><button onclick="clicks.push(event.detail)">Press</button><p><input aria-label="Words"></main><script>clicks = []</script>`

func TestInputArrivesAndFaultsAreFound(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) }))
	defer server.Close()
	browsertest.Each(t, func(b browsertest.Tab) {
		b.Navigate(server.URL)
		b.Click("button")
		b.Click("button")
		b.DoubleClickAt(b.Middle("button"))
		b.Expect("clicks", "1,1,1,2")
		b.Press(browsertest.TabKey + "Wé?x" + browsertest.Backspace)
		b.Expect("document.activeElement.value", "Wé?")

		other := b.NewWindow()
		other.Navigate(server.URL)
		other.Resize(390, 700)
		other.Await("[innerWidth, document.hidden, clicks.length]", "390,false,0")
		b.Expect("[innerWidth, document.hidden]", "1280,false")

		b.ExpectAccessible()
		b.Eval(`document.querySelector("input").removeAttribute("aria-label")`)
		if found := b.Violations(); !strings.HasPrefix(found, "label at input") {
			b.Errorf("of a field with no label, axe-core says %q", found)
		}
	})
}
