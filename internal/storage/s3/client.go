package s3

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/record/record/internal/rules"
)

// The failures that a caller may want to tell apart.
var (
	ErrUnreachable = errors.New("the S3 store cannot be reached")
	ErrDenied      = errors.New("the S3 store denies access")
	ErrWrongStore  = errors.New("this is not the ledger's S3 store")
)

const (
	tries    = 5
	dialWait = 10 * time.Second
	// A connection on which nothing moves for this long is given up.
	stallWait = time.Minute
	// A machine that is in no cloud should not wait long to learn that it has no role.
	roleWait = 2 * time.Second
)

// connect makes a client from the usual AWS variables.
func connect() (*minio.Core, *http.Transport, error) {
	endpoint, err := url.Parse(strings.TrimSpace(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com")))
	if err != nil || (endpoint.Scheme != "http" && endpoint.Scheme != "https") || endpoint.Host == "" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, nil, rules.Invalid("AWS_ENDPOINT_URL must be https://HOST or http://HOST, with at most a port after it")
	}
	secure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, nil, err
	}
	transport.MaxIdleConnsPerHost, transport.DialContext = requestsAtOnce, dial
	if bundle := os.Getenv("AWS_CA_BUNDLE"); bundle != "" && secure {
		text, _ := os.ReadFile(bundle)
		if transport.TLSClientConfig.RootCAs = x509.NewCertPool(); !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(text) {
			return nil, nil, rules.Invalid("AWS_CA_BUNDLE=%s is no file of certificates", bundle)
		}
	}
	client, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: findCredentials(), Secure: secure, Transport: transport, MaxRetries: tries,
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	})
	return client, transport, err
}

func findCredentials() *credentials.Credentials {
	providers := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	roleNamed := cmp.Or(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"), os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"), os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI")) != ""
	if roleNamed || !strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true") {
		providers = append(providers, &credentials.IAM{Client: &http.Client{
			Timeout: dialWait, Transport: &http.Transport{DialContext: (&net.Dialer{Timeout: roleWait}).DialContext},
		}})
	}
	found := credentials.NewChainCredentials(providers)
	// A chain that finds nothing would search again for every request.
	if value, err := found.GetWithContext(nil); err != nil || value.SignerType.IsAnonymous() {
		return credentials.NewStatic("", "", "", credentials.SignatureAnonymous)
	}
	return found
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialWait}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watched{conn}, nil
}

// A watched connection fails once it stalls, however long the whole transfer takes.
type watched struct{ net.Conn }

func (w watched) Read(p []byte) (int, error) {
	_ = w.SetDeadline(time.Now().Add(stallWait))
	return w.Conn.Read(p)
}

func (w watched) Write(p []byte) (int, error) {
	_ = w.SetDeadline(time.Now().Add(stallWait))
	return w.Conn.Write(p)
}

func codeOf(err error) string {
	response, _ := errors.AsType[minio.ErrorResponse](err)
	return response.Code
}

// explain words a failure of the client.
func (s *Store) explain(ctx context.Context, err error) error {
	response, answered := errors.AsType[minio.ErrorResponse](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !answered || response.StatusCode >= http.StatusInternalServerError:
		return fmt.Errorf("%w for %s: %v", ErrUnreachable, s.Address, err) //nolint:errorlint // the cause must not pass for that of a local file
	case response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusUnauthorized:
		return fmt.Errorf("%w to %s (%w); check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE", ErrDenied, s.Address, err)
	case response.Code == minio.NoSuchBucket:
		return fmt.Errorf("%w: it has no bucket %s; make the bucket, or check AWS_ENDPOINT_URL", ErrWrongStore, s.Bucket)
	}
	return fmt.Errorf("in %s: %w", s.Address, err)
}
