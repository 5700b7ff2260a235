// Package web is the live page of record serve.
package web

import (
	"context"
	"io"
	"net/http"

	"github.com/record/record/ledger"
)

// SignedIn starts the paths that need a key. What is served elsewhere must say nothing of the ledger.
const SignedIn = "/page/"

type callerKey struct{}

// WithCaller gives a request under [SignedIn] the handle of the key that it came with.
func WithCaller(r *http.Request, l *ledger.Ledger) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), callerKey{}, l))
}

// Caller returns that handle.
func Caller(r *http.Request) *ledger.Ledger { return r.Context().Value(callerKey{}).(*ledger.Ledger) }

// Handler serves the page.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, "<!doctype html><title>record</title><p>This is record serve. Its API is described at /openapi.json.")
	})
	return mux
}
