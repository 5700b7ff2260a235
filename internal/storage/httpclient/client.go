// Package httpclient talks to record serve. It sends a request again until it has an answer, which is
// safe because a write carries a request id.
package httpclient

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/internal/text/address"
	"github.com/record/record/internal/text/textfile"
)

const (
	connectWait = 10 * time.Second
	// answerWait outlasts the time that the server gives an operation.
	answerWait = 150 * time.Second
	// An idle connection is dropped before the server would drop it.
	idleWait   = 20 * time.Second
	idleConns  = 32
	largestCAs = 4 << 20
)

// Config is what a client is made of.
type Config struct {
	// URL may name several servers of one ledger, as in https://a:7411,b:7411. They are tried in turn.
	URL      string
	Key      string
	CAFile   string        // certificates to trust beside the system's
	Patience time.Duration // how long to go on trying a server that is away
	// Fail makes the caller's kind of error.
	Fail func(e wire.Error, cause error) error
}

// A Client is also a storage.Log and an storage.Store that can only be read. It is safe for
// concurrent use.
type Client struct {
	Config
	http    *http.Client
	servers []string
	current atomic.Int64 // counts the moves from one server to the next
	reached atomic.Bool  // from then on, a server that is away is waited for
}

// New returns a client, and sends nothing yet.
func New(config Config) (*Client, error) {
	c := &Client{Config: config}
	var err error
	if c.servers, err = parseServers(config.URL); err != nil {
		return nil, c.invalid("%s cannot be used: %v", address.Public(config.URL), err)
	}
	roots, err := trusted(config.CAFile)
	if err != nil {
		return nil, c.invalid("RECORD_CA: %v", err)
	}
	dialer := &net.Dialer{Timeout: connectWait, KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 3 * time.Second, Count: 3}}
	c.http = &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, TLSClientConfig: &tls.Config{RootCAs: roots},
			TLSHandshakeTimeout: connectWait, ResponseHeaderTimeout: answerWait + config.Patience,
			IdleConnTimeout: idleWait, MaxIdleConnsPerHost: idleConns, DisableCompression: true,
		},
		// The key goes only where the user sent it.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return c, nil
}

func parseServers(location string) (servers []string, err error) {
	scheme, rest, _ := strings.Cut(location, "://")
	if strings.ContainsAny(rest, "@?#") {
		return nil, fmt.Errorf("a server's URL has no user, password or parameters; the key goes in RECORD_KEY")
	}
	hosts, path, _ := strings.Cut(rest, "/")
	for host := range strings.SplitSeq(hosts, ",") {
		server, err := url.Parse(scheme + "://" + strings.TrimSpace(host) + "/" + path)
		if err != nil || server.Hostname() == "" {
			return nil, fmt.Errorf("write it as %s://HOST:PORT, or for several servers as %[1]s://HOST:PORT,HOST:PORT", scheme)
		}
		servers = append(servers, strings.TrimRight(server.String(), "/"))
	}
	return servers, nil
}

func trusted(caFile string) (*x509.CertPool, error) {
	if caFile == "" {
		return nil, nil
	}
	certificates, err := textfile.Read(caFile, largestCAs)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", caFile)
	}
	return roots, nil
}

// Close ends the idle connections.
func (c *Client) Close() error {
	c.http.CloseIdleConnections()
	return nil
}

func (c *Client) invalid(format string, args ...any) error {
	return c.Fail(wire.Error{Class: "bad-input", Code: "invalid", Message: fmt.Sprintf(format, args...)}, nil)
}

func (c *Client) failed(code string, cause error, format string, args ...any) error {
	return c.Fail(wire.Error{Class: "failed", Code: code, Message: fmt.Sprintf(format, args...)}, cause)
}

// outlive returns a context that ends a little after ctx does.
func outlive(ctx context.Context, grace time.Duration) (context.Context, func()) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}
