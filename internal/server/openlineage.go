package server

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/record/record/internal/importers"
	"github.com/record/record/internal/importers/source"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/bounded"
	"github.com/record/record/ledger"
)

// The routes of OpenLineage's own API, under the prefix that its clients use by default.
const (
	openLineagePath      = "/api/v1/lineage"
	openLineageBatchPath = openLineagePath + "/batch"
)

// openLineage takes one event or an array of them. It answers once they are durable.
func (s *server) openLineage(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return apierr.New(ledger.BadInput, "wrong-method", "%s takes POST, not %.20s", r.URL.Path, r.Method)
	}
	c := &call{server: s, ctx: r.Context(), key: handle(l).Key().ID}
	defer c.release()
	text, err := c.readEvents(w, r)
	if err != nil {
		return err
	}
	if err := (bounded.JSON{Items: 2_000_000, Members: 4_000_000}).Check(text); err != nil {
		return apierr.New(ledger.BadInput, "too-large", "the request %v; send fewer events at a time", err)
	}
	events, err := importers.ReadEvents("the request", text)
	if _, malformed := errors.AsType[*source.Error](err); malformed {
		return apierr.Invalid("%v; nothing was recorded", err)
	}
	if err != nil {
		return err
	}
	defer events.Close()
	ctx, cancel := context.WithTimeout(c.ctx, operationWait)
	defer cancel()
	added, err := importers.Apply(ctx, l, events, func(int, int) {})
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, added)
}

func (c *call) readEvents(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > maxJSON {
		return nil, jsonTooLarge()
	}
	var body io.Reader = http.MaxBytesReader(w, &pacedReader{ReadCloser: r.Body, control: http.NewResponseController(w), stall: c.Stall, atEnd: r.ContentLength == 0}, maxJSON+1)
	switch encoding := strings.ToLower(r.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip":
		unpacked, err := gzip.NewReader(body)
		if err != nil {
			return nil, c.explainBody(err)
		}
		body = unpacked
	default:
		return nil, apierr.Invalid("the Content-Encoding is %.40q; send the events as they are, or with gzip", encoding)
	}
	return c.readJSON(body)
}
