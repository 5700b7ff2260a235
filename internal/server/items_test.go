package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/record/record/internal/server"
)

func TestARequestThatWouldSwellInMemoryIsRefused(t *testing.T) {
	s := newSite(t, server.Config{})
	steps := func(n int) string { return `{"steps":[` + strings.Repeat("{},", n-1) + `{}]}` }
	s.post("import.check", steps(100_000)).ok()
	s.post("import.check", steps(500_001)).refused(http.StatusRequestEntityTooLarge, "too-large")
	s.post("import.check", steps(100_000)[:290_000]).refused(http.StatusBadRequest, "invalid")
}

func TestEventsThatWouldSwellInMemoryAreRefused(t *testing.T) {
	s := newSite(t, server.Config{})
	event := func(inputs int) string {
		return `{"eventTime":"2026-03-02","inputs":[` + strings.Repeat("{},", inputs-1) + `{}]}`
	}
	s.do(http.MethodPost, "/api/v1/lineage", event(2_000_001)).refused(http.StatusRequestEntityTooLarge, "too-large")
}
