// Package web is the live page of record serve: plain browser modules that read the server's API, and
// the few routes that only they need.
package web

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"net/http"
	"path"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/ledger"
)

// SignedIn starts the paths that need a key. What is served elsewhere must say nothing of the ledger.
const SignedIn = "/page/"

// Trusted Types with no policy leave the scripts no way to turn a string into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

//go:embed static
var static embed.FS

type callerKey struct{}

// WithCaller gives a request under [SignedIn] the handle of the key that it came with.
func WithCaller(r *http.Request, l *ledger.Ledger) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), callerKey{}, l))
}

// Handler serves the page of one ledger.
func Handler() http.Handler {
	mux, audits := http.NewServeMux(), new(auditor)
	mux.HandleFunc("GET /{file...}", file)
	mux.HandleFunc("GET /viewer", emptyViewer)
	mux.Handle("GET "+SignedIn+"leases", route(leases))
	mux.Handle("GET "+SignedIn+"mission", route(mission))
	mux.Handle("GET "+SignedIn+"files", route(folder))
	mux.Handle("GET "+SignedIn+"step", route(step))
	mux.Handle("GET "+SignedIn+"lineage", route(drawing))
	mux.Handle("GET "+SignedIn+"audit", route(audits.show))
	mux.Handle("POST "+SignedIn+"audit/{depth}", route(audits.request))
	return mux
}

func file(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	if name == "" {
		name = "index.html"
	}
	content, err := fs.ReadFile(static, "static/"+name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	// The system's own table of types may call a script plain text, which a browser would not run.
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
	w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	_, _ = w.Write(content)
}

// A route returns an error only if it has written nothing.
type route func(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error

func (h route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := h(w, r, r.Context().Value(callerKey{}).(*ledger.Ledger))
	if err == nil {
		return
	}
	status, class := http.StatusInternalServerError, ledger.Failed
	if known, ok := errors.AsType[*ledger.Error](err); ok && known.Class != ledger.Failed {
		status, class = http.StatusBadRequest, known.Class
	}
	if ledger.Code(err) == "forbidden" {
		status = http.StatusForbidden
	}
	_ = reply(w, status, wire.Failure{Error: wire.Error{Class: string(class), Code: ledger.Code(err), Message: err.Error()}})
}

const mostRows = 500

func limitOf(r *http.Request) (int, error) {
	limit, err := strconv.Atoi(r.URL.Query().Get("limit"))
	if err != nil || limit < 1 || limit > mostRows {
		return 0, apierr.Invalid("give a limit from 1 to %d", mostRows)
	}
	return limit, nil
}

func reply(w http.ResponseWriter, status int, value any) error {
	encoded, err := apijson.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = w.Write(encoded)
	}
	return err
}
