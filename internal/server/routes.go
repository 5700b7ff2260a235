package server

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/record/record/internal/ops/keys"
	"github.com/record/record/internal/server/web"
	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

const (
	eventsPath  = "/v1/events"
	contentPath = "/v1/content/"
	signInPath  = "/v1/sign-in"
	healthPath  = "/health"
	metricsPath = "/metrics"
	openAPIPath = "/openapi.json"
)

// A handler returns an error only if it has written nothing. l is the handle of the request's key.
type handler func(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error

func (s *server) routes() http.Handler {
	mux, page := http.NewServeMux(), web.Handler()
	open := func(pattern, name string, h handler) { mux.Handle(pattern, s.serve(name, h)) }
	// A route that is for workers too must itself keep to what their key may see.
	forWorkers := func(pattern, name string, h handler) { open(pattern, name, s.withKey(h)) }
	keyed := func(pattern, name string, h handler) { forWorkers(pattern, name, notForWorkers(name, h)) }

	for _, op := range ledger.Operations() {
		route := keyed
		if op.ForWorkers {
			route = forWorkers
		}
		route(wire.Operations+op.Name, op.Name, s.spooled(op.Access != ledger.ReadAccess, s.operation(op)))
	}
	keyed("GET "+eventsPath, "events", s.events)
	forWorkers("GET "+contentPath+"{ref}", "content", content)
	keyed("GET "+wire.ChainTip, "chain.tip", tip)
	keyed("GET "+wire.ChainLines, "chain.blocks", blocks)
	forWorkers("GET "+wire.Objects+"{digest}", "objects", object)
	keyed("GET "+metricsPath, "metrics", s.spooled(false, s.metrics.serve))
	forWorkers("GET "+openAPIPath, "openapi", s.spooled(false, openAPI))
	keyed(openLineagePath, "openlineage", s.openLineage)
	keyed(openLineageBatchPath, "openlineage", s.openLineage)
	forWorkers(wire.Operations, "unknown", unknown)
	keyed(web.SignedIn, "page", s.spooled(false, func(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
		page.ServeHTTP(w, web.WithCaller(r, l))
		return nil
	}))
	open("POST "+signInPath, "sign-in", s.signIn)
	open("GET "+healthPath, "health", s.health)
	open("/", "page.files", func(w http.ResponseWriter, r *http.Request, _ *ledger.Ledger) error {
		w.Header().Del(wire.VersionHeader)
		page.ServeHTTP(w, r)
		return nil
	})
	return mux
}

// serve does what is common to every request.
func (s *server) serve(name string, h handler) http.Handler {
	return http.HandlerFunc(func(plain http.ResponseWriter, r *http.Request) {
		began, w := time.Now(), &pacedWriter{ResponseWriter: plain, stall: s.Stall}
		defer func() {
			status := cmp.Or(w.status, http.StatusOK)
			s.metrics.observe(name, status, time.Since(began))
			s.Log.Debug("request", "route", name, "status", status, "took", time.Since(began), "from", r.RemoteAddr)
		}()
		header := w.Header()
		header.Set(wire.VersionHeader, "1")
		// Nothing is a document that a browser may run, unless the page says otherwise of its own files.
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		if err := h(w, r, nil); err != nil {
			dropBody(w, r)
			if status := fail(w, err, nil); status >= http.StatusInternalServerError && r.Context().Err() == nil {
				s.Log.Error(err.Error(), "route", name, "status", status)
			}
		}
	})
}

// keyOf takes the key from a header alone. A browser adds none by itself, so no other site can make
// a request in its user's name, and no key ends up in a log of URLs.
func keyOf(r *http.Request) string {
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(key)
}

func (s *server) withKey(h handler) handler {
	return func(w http.ResponseWriter, r *http.Request, _ *ledger.Ledger) error {
		l, err := s.holderOf(r.Context(), keyOf(r))
		if err != nil {
			return s.toStranger(r, err)
		}
		actor, badActor := url.PathUnescape(r.Header.Get(wire.ActorHeader))
		id, badID := url.PathUnescape(r.Header.Get(wire.RequestIDHeader))
		if cmp.Or(badActor, badID) != nil {
			return apierr.Invalid("in the headers %s and %s, write %% as %%25", wire.ActorHeader, wire.RequestIDHeader)
		}
		key := handle(l).Key()
		if err := s.admit(key); err != nil {
			return err
		}
		defer s.requests.free(key.ID)
		if err = h(w, r, l.As(cmp.Or(actor, l.Actor())).Once(id)); err != nil && key.Role == ledger.WorkerAccess {
			return s.toWorker(r, err)
		}
		return err
	}
}

// toStranger keeps paths and hosts out of what is said to someone who has shown no key.
func (s *server) toStranger(r *http.Request, err error) error {
	if ledger.Code(err) == "unauthorized" {
		return err
	}
	if r.Context().Err() == nil {
		s.Log.Error("checking a key: " + err.Error())
	}
	return apierr.New(ledger.Failed, "unreachable", "the server cannot read its keys; its log says why")
}

func (s *server) signIn(w http.ResponseWriter, r *http.Request, _ *ledger.Ledger) error {
	issued, err := keys.TradeLink(r.Context(), handle(s.ledger), keyOf(r))
	if err != nil {
		return s.toStranger(r, err)
	}
	return reply(w, http.StatusOK, issued)
}

func unknown(_ http.ResponseWriter, r *http.Request, _ *ledger.Ledger) error {
	return apierr.New(ledger.BadInput, "not-found", "this server has no route %s %.80q; %s lists its routes, and a newer release may have more", r.Method, r.URL.Path, openAPIPath)
}
