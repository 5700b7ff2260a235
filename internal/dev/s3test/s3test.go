// Package s3test starts a throwaway SeaweedFS on loopback, as an S3 store for tests.
package s3test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/record/record/internal/dev/testenv"
)

// The buckets that a server starts with, and its only credentials.
const (
	Bucket    = "plain"
	Versioned = "versioned"
	AccessKey = "test-access"
	SecretKey = "test-secret"
)

// A Server lasts until its test ends.
type Server struct {
	URL      string
	Client   *minio.Core
	prefixes atomic.Int64
}

// Start starts a server, and points this process's AWS variables at it.
func Start(t testing.TB) *Server {
	t.Helper()
	weed, dir := testenv.Program(t, "weed"), t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	config := filepath.Join(dir, "s3.json")
	check(os.WriteFile(config, fmt.Appendf(nil,
		`{"identities":[{"name":"test","credentials":[{"accessKey":%q,"secretKey":%q}],"actions":["Admin","Read","Write","List"]}]}`, AccessKey, SecretKey), 0o600))
	args := []string{
		"-logtostderr", "server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.peers=none", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=1024", "-volume.max=100", "-volume.minFreeSpace=0", "-s3", "-s3.config=" + config, "-s3.port.iceberg=0",
	}
	var host string
	var ports []net.Listener
	for _, name := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc", "s3.port"} {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		check(err)
		host, ports, args = l.Addr().String(), append(ports, l), append(args, fmt.Sprintf("-%s=%d", name, l.Addr().(*net.TCPAddr).Port))
	}
	for _, l := range ports {
		check(l.Close())
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	check(err)
	process := exec.Command(weed, args...)
	process.Dir, process.Env, process.Stdout, process.Stderr = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}, log, log
	check(process.Start())
	t.Cleanup(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
		_ = log.Close()
	})

	s := &Server{URL: "http://" + host}
	s.Client, err = minio.NewCore(host, &minio.Options{Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), Region: "us-east-1", MaxRetries: 1})
	check(err)
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if err = s.prepare(t.Context()); err == nil {
			break
		}
		if time.Now().After(deadline) {
			text, _ := os.ReadFile(log.Name())
			t.Fatalf("SeaweedFS did not start: %v\n%s", err, text)
		}
	}
	for name, value := range s.Env() {
		t.Setenv(name, value)
	}
	return s
}

// prepare succeeds once each bucket has taken a write.
func (s *Server) prepare(ctx context.Context) error {
	for _, bucket := range []string{Bucket, Versioned} {
		there, err := s.Client.BucketExists(ctx, bucket)
		if err == nil && !there {
			err = s.Client.MakeBucket(ctx, bucket, minio.MakeBucketOptions{})
		}
		if err == nil {
			err = s.Put(ctx, bucket, "started", strings.Repeat("yes", 1000))
		}
		if err != nil {
			return err
		}
	}
	return s.Client.EnableVersioning(ctx, Versioned)
}

// Put stores a text, as another program would.
func (s *Server) Put(ctx context.Context, bucket, key, text string) error {
	_, err := s.Client.PutObject(ctx, bucket, key, strings.NewReader(text), int64(len(text)), "", "", minio.PutObjectOptions{DisableContentSha256: true})
	return err
}

// Env returns the variables with which a client uses this server, and looks nowhere else for credentials.
func (s *Server) Env() map[string]string {
	return map[string]string{
		"AWS_ENDPOINT_URL": s.URL, "AWS_ENDPOINT_URL_S3": "", "AWS_REGION": "us-east-1", "AWS_CA_BUNDLE": "",
		"AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey, "AWS_SESSION_TOKEN": "",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_CONFIG_FILE": os.DevNull,
		"AWS_WEB_IDENTITY_TOKEN_FILE": "", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI": "", "AWS_CONTAINER_CREDENTIALS_FULL_URI": "",
	}
}

// Prefix returns a new s3:// URL in a bucket.
func (s *Server) Prefix(bucket string) string {
	return fmt.Sprintf("s3://%s/ledger%d", bucket, s.prefixes.Add(1))
}
