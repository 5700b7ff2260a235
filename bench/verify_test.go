package bench

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func BenchmarkVerifyQuick(b *testing.B) {
	n := scaled(1_000_000)
	dir := ledgertest.LargeWithObjects(b, n)
	peer := newTessera(b, 4096)
	share(b, 4096, n, peer.add)
	peer.close()
	times := race(
		func() time.Duration { return run(b, *program, "verify", "--quick", "--ledger", dir) },
		func() time.Duration { return timed(func() { check(b, peer.fsck()) }) },
	)
	compare(fmt.Sprintf("verify --quick, %d events", n), per(n, times[0]), "Tessera's fsck", per(n, times[1]), 3)
}

// BenchmarkVerifyFull audits a ledger as its keeper has it, with an index to compare, and as a
// stranger gets it.
func BenchmarkVerifyFull(b *testing.B) {
	n := scaled(1_000_000)
	indexed, bare, repository := ledgertest.LargeWithObjects(b, n), ledgertest.LargeWithObjects(b, n), commits(b, n)
	run(b, *program, "status", "--ledger", indexed)
	var peak float64
	times := race(
		func() time.Duration { return watch(b, &peak, "verify", "--ledger", bare) },
		func() time.Duration { return watch(b, &peak, "verify", "--ledger", indexed) },
		func() time.Duration { return run(b, "git", "-C", repository, "fsck") },
	)
	work, target := fmt.Sprintf("verify, %d events, ", n), 2.5
	if *scale >= 10 {
		target = 2
	}
	compare(work+"no index", per(n, times[0]), "git fsck", per(n, times[2]), target)
	compare(work+"and its index", per(n, times[1]), "git fsck", per(n, times[2]), target)
	bound(work+"peak memory", peak, 512, "MiB")
}

// commits makes a packed repository of n commits of about entrySize bytes, with no files.
func commits(b *testing.B, n int) string {
	dir := b.TempDir()
	run(b, "git", "init", "--bare", "--initial-branch", "main", dir)
	importer := exec.Command("git", "-C", dir, "fast-import", "--quiet")
	pipe, err := importer.StdinPipe()
	check(b, err)
	check(b, importer.Start())
	stream := bufio.NewWriter(pipe)
	const message = entrySize / 2
	for i := range n {
		fmt.Fprintf(stream, "commit refs/heads/main\ncommitter worker <worker@example.com> %d +0000\ndata %d\n%0*d\n", 1_700_000_000+i, message, message, i)
	}
	check(b, stream.Flush())
	check(b, pipe.Close())
	check(b, importer.Wait())
	return dir
}

func BenchmarkVerifyLargeObjects(b *testing.B) {
	const size = 128 << 20
	objects, dir := scaled(8), b.TempDir()
	l := newLedger(b, dir)
	for i := range objects {
		data := io.LimitReader(rand.NewChaCha8([32]byte{byte(i), byte(i >> 8)}), size)
		_, err := l.Add(b.Context(), ledger.AddRequest{Subject: "scan", Files: []ledger.File{{Reader: data}}})
		check(b, err)
	}
	check(b, l.Close())
	files, err := filepath.Glob(filepath.Join(dir, "objects", "*", "*"))
	check(b, err)
	times := race(
		func() time.Duration { return run(b, *program, "verify", "--ledger", dir) },
		func() time.Duration { return run(b, "openssl", append([]string{"dgst", "-sha256"}, files...)...) },
	)
	compare(fmt.Sprintf("verify, %d objects of 128 MiB", objects), per(objects*size, times[0]), "openssl dgst -sha256", per(len(files)*size, times[1]), 1.5)
}
