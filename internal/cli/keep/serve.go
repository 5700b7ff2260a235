package keep

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/server"
	"github.com/record/record/internal/text/address"
	"github.com/record/record/internal/text/textfile"
	"github.com/record/record/ledger"
)

const (
	defaultListen = "127.0.0.1:7411"
	linkLife      = 15 * time.Minute
	largestPEM    = 1 << 20
)

type serveFlags struct {
	listen, certificate, key string
	maxUpload                int64
	maxConnections           int
	witnessEvery             time.Duration
	link, verbose            bool
}

func Serve(a *app.App) *cobra.Command {
	f := serveFlags{maxUpload: server.DefaultMaxUpload, maxConnections: server.DefaultMaxConnections, witnessEvery: server.DefaultWitnessEvery}
	command := &cobra.Command{
		Use:   "serve",
		Short: "Offer the ledger over HTTP, with a live page",
		Long: `Offer the ledger's operations as JSON over HTTP, with a live page. Clients set RECORD_LEDGER to the
server's URL and RECORD_KEY to a key from record key add. Local commands keep working meanwhile.

The first start prints a link that signs one browser in. An interrupt lets requests finish.`,
		Example: `  record serve
  record serve --listen :7411 --tls-cert server.pem --tls-key server.key`,
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringVar(&f.listen, "listen", defaultListen, "the `address` to listen on, as HOST:PORT; :PORT is every interface, and port 0 is any free one")
	flags.Var(param.Text(&f.certificate), "tls-cert", "the PEM `file` of the certificate and its chain")
	flags.Var(param.Text(&f.key), "tls-key", "the PEM `file` of its private key")
	flags.Var(param.Size(&f.maxUpload), "max-upload", "the largest `size` of one request with files")
	flags.Var(param.Count(&f.maxConnections), "max-connections", "the most connections at once")
	flags.Var(param.Duration(&f.witnessEvery), "witness-every", "how often to have new events cosigned, if you have added witnesses")
	flags.BoolVar(&f.link, "new-link", false, "print a new sign-in link, as the first start does")
	flags.BoolVar(&f.verbose, "verbose", false, "log every request")
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		if strings.HasPrefix(address.Scheme(l.Location()), "http") {
			return app.Usagef("%s is a server already; serve a folder or a postgres:// URL", l.Location())
		}
		config, err := f.config()
		if err != nil {
			return err
		}
		// No client should have to wait for an index to be built.
		if _, err := l.Identity(ctx); err != nil {
			return err
		}
		listener, err := listen(ctx, f.listen)
		if err != nil {
			return err
		}
		defer listener.Close()
		if err := announce(ctx, a, l.Once(""), listener.Addr().(*net.TCPAddr), f); err != nil {
			return err
		}
		app.WindUpFully()
		return server.Serve(ctx, listener, l.Once(""), config)
	})
	return command
}

func (f serveFlags) config() (server.Config, error) {
	level := slog.LevelInfo
	if f.verbose {
		level = slog.LevelDebug
	}
	config := server.Config{MaxUpload: f.maxUpload, MaxConnections: f.maxConnections, WitnessEvery: f.witnessEvery, Log: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))}
	if f.certificate == "" {
		return config, nil
	}
	certificate, noCertificate := textfile.Read(f.certificate, largestPEM)
	key, noKey := textfile.Read(f.key, largestPEM)
	if err := errors.Join(noCertificate, noKey); err != nil {
		return config, app.Usagef("reading the files for TLS: %v", err)
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return config, app.Usagef("%s and %s are not a certificate and its key in PEM form: %v", f.certificate, f.key, err)
	}
	config.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	return config, nil
}

func listen(ctx context.Context, where string) (net.Listener, error) {
	if where = strings.TrimSpace(where); strings.Trim(where, "0123456789") == "" {
		where = "127.0.0.1:" + where
	}
	_, port, _ := net.SplitHostPort(where)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, app.Usagef("--listen %s: give HOST:PORT, such as %s", where, defaultListen)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", where)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, nil
}

func announce(ctx context.Context, a *app.App, l *ledger.Ledger, at *net.TCPAddr, f serveFlags) error {
	scheme, host := "http", at.String()
	if f.certificate != "" {
		scheme = "https"
	} else if !at.IP.IsLoopback() {
		a.Hint("without TLS, keys and data cross the network readable to others; give --tls-cert and --tls-key, or put a proxy with TLS in front")
	}
	if at.IP.IsUnspecified() {
		host = net.JoinHostPort("localhost", strconv.Itoa(at.Port))
	}
	served := struct {
		Ledger string `json:"ledger"`
		URL    string `json:"url"`
		Link   string `json:"link,omitzero"`
	}{Ledger: l.Location(), URL: scheme + "://" + host}

	keys, err := l.ListKeys(ctx, ledger.ListKeysRequest{Links: true})
	if err != nil {
		return err
	}
	servedBefore := slices.ContainsFunc(keys.Items, func(k ledger.Key) bool { return k.Link })
	usable := slices.ContainsFunc(keys.Items, func(k ledger.Key) bool { return !k.Link && k.Status == "active" })
	if f.link || !servedBefore || !usable {
		// The code follows #, which a browser never sends.
		if code, err := l.AddKey(ctx, ledger.AddKeyRequest{Actor: l.Actor(), Link: true, For: linkLife}); err == nil {
			served.Link = served.URL + "/#code=" + code.Secret
		} else if f.link || !usable {
			return fmt.Errorf("making a sign-in link: %w", err)
		}
	}
	err = a.Answer(served, func() {
		a.Printf("serving %s at %s\n", served.Ledger, served.URL)
		if served.Link != "" {
			a.Printf("to open the page as %s (once, within 15 minutes): %s\n", l.Actor(), served.Link)
		}
	})
	err = errors.Join(err, a.Stdout.Flush())
	if !usable {
		a.Hint("clients need a key each: record key add ACTOR")
	}
	return err
}
