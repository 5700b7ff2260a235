package server_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/importers"
	"github.com/record/record/internal/server"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

const (
	lineageRoute = "/api/v1/lineage"
	oneEvent     = `{"eventType":"COMPLETE","eventTime":"2026-03-01T10:00:00Z","run":{"runId":"r"},"job":{"namespace":"n","name":"j"},"outputs":[{"namespace":"db","name":"t"}]}`
)

func edgesByName(t *testing.T, l *ledgertest.Ledger) (edges []string) {
	g, err := l.Lineage(t.Context(), ledger.LineageRequest{})
	check(t, err)
	names := map[string]string{}
	for _, n := range g.Nodes {
		if names[n.ID] = fmt.Sprint(n.Kind, " ", n.Label, " ", n.Status); n.Kind == lineage.Step || n.Step != "" {
			names[n.ID] += " " + n.Attrs["source_time"]
		}
	}
	for _, e := range g.Edges {
		edges = append(edges, fmt.Sprint(names[e.From], " ", e.Kind, " ", names[e.To]))
	}
	return slices.Sorted(slices.Values(edges))
}

func TestPostedEventsEqualTheImportedFiles(t *testing.T) {
	dir := testenv.Data(t, "openlineage")
	files, err := filepath.Glob(filepath.Join(dir, "*", "*.json"))
	if check(t, err); len(files) != 44 {
		t.Fatalf("%d events", len(files))
	}
	imported := ledgertest.New(t)
	events, err := importers.Read(dir, importers.Options{})
	check(t, err)
	defer events.Close()
	_, err = importers.Apply(t.Context(), imported.Ledger, events, func(int, int) {})
	check(t, err)

	// Every other event goes to a second server, which knows only what the ledger holds. Some go to both.
	first := newSite(t, server.Config{})
	second := first.with(first.key)
	slices.Reverse(files)
	for half, s := range []*site{first, second} {
		if s == second {
			s.Server = servertest.Start(t, first.local.Another().Ledger, server.Config{})
		}
		var posts sync.WaitGroup
		for i, file := range files {
			event, err := os.ReadFile(file)
			if check(t, err); i%2 == half || i%5 == 0 {
				posts.Go(func() { s.do(http.MethodPost, lineageRoute, string(event), "Content-Type", "application/json").ok() })
			}
		}
		posts.Wait()
	}
	if diff := cmp.Diff(edgesByName(t, imported), edgesByName(t, first.local)); diff != "" {
		t.Errorf("the graphs differ (-imported +posted):\n%s", diff)
	}
	first.local.WantSound()
}

func TestTheOpenLineageRoutes(t *testing.T) {
	s := newSite(t, server.Config{})
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write([]byte(oneEvent))
	check(t, errors.Join(err, packer.Close()))

	before := s.events()
	s.with("").do(http.MethodPost, lineageRoute, oneEvent).refused(http.StatusUnauthorized, "unauthorized")
	s.with(s.Key("bo", ledger.ReadAccess)).do(http.MethodPost, lineageRoute, oneEvent).refused(http.StatusForbidden, "forbidden")
	s.get(lineageRoute).refused(http.StatusMethodNotAllowed, "wrong-method")
	for _, malformed := range []string{"", "{", "[" + oneEvent + ",{}]", strings.Replace(oneEvent, "COMPLETE", "DONE", 1)} {
		s.do(http.MethodPost, lineageRoute, malformed).refused(http.StatusBadRequest, "invalid")
	}
	s.do(http.MethodPost, lineageRoute, oneEvent, "Content-Encoding", "gzip").refused(http.StatusBadRequest, "invalid")
	s.do(http.MethodPost, lineageRoute, oneEvent, "Content-Encoding", "br").refused(http.StatusBadRequest, "invalid")
	if s.events() != before {
		t.Error("a refused request wrote something")
	}
	s.do(http.MethodPost, lineageRoute, packed.String(), "Content-Encoding", "gzip").ok(`"artifacts":1`)
	s.do(http.MethodPost, lineageRoute+"/batch", "["+oneEvent+","+strings.Replace(oneEvent, `"r"`, `"r2"`, 1)+"]").ok(`"artifacts":1`)
	if a, err := s.local.GetArtifact(t.Context(), "db/t"); err != nil || a.Actor != "ana" {
		t.Errorf("got %+v, %v", a, err)
	}
}
