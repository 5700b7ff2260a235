package bench

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/s3test"
	"github.com/record/record/internal/dev/testenv"
)

func randomFile(b *testing.B, path string, seed, size int) {
	f, err := os.Create(path)
	check(b, err)
	_, err = io.CopyN(f, rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)}), int64(size))
	check(b, err)
	check(b, f.Close())
}

func BenchmarkS3(b *testing.B) {
	rclone, server, size := testenv.Program(b, "rclone"), s3test.Start(b), scaled(1024)<<20
	b.Chdir(b.TempDir())
	randomFile(b, "scan", 0, size)
	remote := fmt.Sprintf(":s3,provider=SeaweedFS,env_auth,no_check_bucket,endpoint='%s':", server.URL)
	var ledger, theirs string
	up := race(func() time.Duration {
		ledger = b.TempDir()
		run(b, *program, "init", "--ledger", ledger, "--objects", server.Prefix(s3test.Bucket))
		return run(b, *program, "add", "scan", "--for", "scan", "--ledger", ledger)
	}, func() time.Duration {
		theirs = remote + strings.TrimPrefix(server.Prefix(s3test.Bucket), "s3://")
		return run(b, rclone, "--config", os.DevNull, "copyto", "scan", theirs)
	})
	compare(fmt.Sprintf("%d MiB to S3", size>>20), per(size, up[0]), "rclone", per(size, up[1]), 0.8)
	down := race(
		func() time.Duration { return run(b, *program, "verify", "--ledger", ledger) },
		func() time.Duration { return run(b, rclone, "--config", os.DevNull, "cat", "--discard", theirs) },
	)
	compare(fmt.Sprintf("%d MiB from S3, verified", size>>20), per(size, down[0]), "rclone", per(size, down[1]), 0.8)
}
