package httpclient

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/storage/wire"
)

const (
	firstPause   = 20 * time.Millisecond
	longestPause = time.Second
	// A failure may come with kept work, whose records can be many.
	largestFailure = 256 << 20
)

// An interruption is a failure that the same request may not meet again.
type interruption struct {
	error
	progressed bool // the attempt got further than any before it
}

func (i interruption) Unwrap() error { return i.error }

// A throttled request was not run, and may be sent again after a wait.
type throttled struct {
	error
	wait time.Duration
}

// retryAfter reads that header in either of its forms. With none, the wait is a second.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return max(time.Duration(seconds)*time.Second, firstPause)
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(time.Until(at), firstPause)
	}
	return longestPause
}

// persist tries until there is an answer, moving on to the next server after each interruption. If
// the request is a write, id is its request id.
func (c *Client) persist(ctx context.Context, id string, try func(server string) error) error {
	var deadline, throttledSince time.Time
	sent := false
	for failures, pause := 1, firstPause; ; failures++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		at := c.current.Load()
		err := try(c.servers[at%int64(len(c.servers))])
		if limit, ok := errors.AsType[throttled](err); ok {
			if throttledSince.IsZero() {
				throttledSince = time.Now()
			}
			if time.Since(throttledSince)+limit.wait > c.Patience {
				if sent && id != "" {
					return c.giveUp(limit.error, id, sent)
				}
				return limit.error
			}
			select {
			case <-ctx.Done():
			case <-time.After(limit.wait + rand.N(limit.wait/4+1)):
			}
			continue
		}
		broke, interrupted := errors.AsType[interruption](err)
		if !interrupted {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		c.current.CompareAndSwap(at, at+1)
		if dial, ok := errors.AsType[*net.OpError](err); !ok || dial.Op != "dial" {
			sent = true
		}
		if deadline.IsZero() || broke.progressed {
			deadline, pause = time.Now().Add(c.Patience), firstPause
		}
		if failures%len(c.servers) != 0 {
			continue
		}
		if time.Now().After(deadline) || (!sent && !c.reached.Load()) {
			return c.giveUp(broke.error, id, sent)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause/2 + rand.N(pause/2)):
		}
		pause = min(2*pause, longestPause)
	}
}

func (c *Client) giveUp(cause error, id string, sent bool) error {
	if id != "" && sent {
		return c.failed("outcome-unknown", cause, "%s gave no answer (%v), so the write may or may not be recorded; look for the request id %s in: record log --json", c.URL, cause, id)
	}
	return c.failed("unreachable", cause, "%s cannot be reached (%v); check that record serve runs there", c.URL, cause)
}

// send returns an answer only if it is 200. Otherwise kept is any reply that came with the error.
func (c *Client) send(request *http.Request) (answer *http.Response, kept []byte, err error) {
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	answer, err = c.http.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return nil, nil, c.explain(wrapped.Err)
	}
	if answer.StatusCode == http.StatusOK && answer.Header.Get(wire.VersionHeader) != "" {
		c.reached.Store(true)
		return answer, nil, nil
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(io.LimitReader(answer.Body, largestFailure))
	if err != nil {
		return nil, nil, interruption{error: err}
	}
	var failure wire.Failure
	known := json.Unmarshal(body, &failure) == nil && failure.Error.Code != ""
	passing := slices.Contains([]int{http.StatusRequestTimeout, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}, answer.StatusCode)
	switch {
	case answer.StatusCode == http.StatusTooManyRequests:
		why := cmp.Or(failure.Error.Message, "a proxy in front of "+c.URL+" limits the rate of requests, and this one was not run")
		return nil, nil, throttled{c.failed("rate-limited", nil, "%s", why), retryAfter(answer.Header.Get("Retry-After"))}
	case passing && known:
		return nil, nil, interruption{error: errors.New(failure.Error.Message)}
	case passing:
		return nil, nil, interruption{error: errors.New(answer.Status)}
	case known:
		return nil, failure.Kept, c.Fail(failure.Error, causeOf(failure.Error))
	}
	return nil, nil, c.stranger(answer, body)
}

// explain tells a setting that is wrong from a connection that broke.
func (c *Client) explain(err error) error {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return c.failed("untrusted", err, "the certificate of %s is not trusted (%v); if it is your own, name it or its authority in RECORD_CA", c.URL, err)
	}
	if _, plain := errors.AsType[tls.RecordHeaderError](err); plain || errors.Is(err, http.ErrSchemeMismatch) {
		return c.invalid("%s does not speak TLS; use http://, or start the server with --tls-cert and --tls-key", c.URL)
	}
	return interruption{error: err}
}

// stranger describes an answer that did not come from record serve.
func (c *Client) stranger(answer *http.Response, body []byte) error {
	if answer.StatusCode == http.StatusRequestEntityTooLarge {
		return c.Fail(wire.Error{Class: "bad-input", Code: "too-large", Message: "a proxy in front of " + c.URL +
			" refuses a request of this size, so nothing was recorded; raise its limit, which in nginx is client_max_body_size"}, nil)
	}
	what := answer.Status
	if to := answer.Header.Get("Location"); to != "" {
		what += fmt.Sprintf(" to %.200q", to)
	} else if answer.StatusCode != http.StatusOK {
		what += fmt.Sprintf(", %.60q", body)
	}
	return c.failed("no-server", nil, "what answers at %s is not record serve (%s); check the URL, and whether it should be https://", c.URL, what)
}
