//go:build amd64 || arm64

package faulttest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

const firstPack = "ledger/objects/packs/0000000001.pack"

// tearPack leaves a second copy of the secret, whose header a power loss has wiped, and half of a third.
func tearPack(t *testing.T, dir string, _ *ledger.Ledger) {
	whole, err := os.ReadFile(filepath.Join(dir, firstPack))
	ledgertest.Check(t, err)
	frame := whole[:bytes.Index(whole, []byte(secret))+len(secret)+1]
	torn := bytes.Join([][]byte{whole, make([]byte, 30), frame[30:], frame[:len(frame)-3]}, nil)
	ledgertest.Check(t, os.WriteFile(filepath.Join(dir, firstPack), torn, 0o666))
}

func losePackIndex(t *testing.T, dir string, _ *ledger.Ledger) {
	ledgertest.Check(t, os.Remove(filepath.Join(dir, filepath.Dir(firstPack), "index")))
}

// surroundSecret gives the secret neighbours that must outlive it, and copies in a torn tail and another pack.
func surroundSecret(t *testing.T, dir string, l *ledger.Ledger) {
	first, err := os.ReadFile(filepath.Join(dir, firstPack))
	ledgertest.Check(t, err)
	_, err = l.Add(t.Context(), ledger.AddRequest{Subject: "others", Files: []ledger.File{{Text: "left"}, {Text: "right"}}})
	ledgertest.Check(t, err)
	tearPack(t, dir, l)
	ledgertest.Check(t, os.WriteFile(filepath.Join(dir, strings.Replace(firstPack, "1.pack", "2.pack", 1)), first, 0o666))
}

// The bulk has two files too large for a pack, and more small ones than wait in memory.
const bulkFiles = 56

func bulkNames() (names []string) {
	for i := range bulkFiles {
		names = append(names, fmt.Sprintf("bulk%d.txt", i))
	}
	return names
}

func writeBulk(t *testing.T, dir string, _ *ledger.Ledger) {
	for i, name := range bulkNames() {
		size := 250 << 10
		if i < 2 {
			size = 300 << 10
		}
		ledgertest.Check(t, os.WriteFile(filepath.Join(dir, name), append([]byte(name), make([]byte, size)...), 0o666))
	}
}

func checkBulk(t *testing.T, dir string, acknowledged bool) {
	l := open(t, filepath.Join(dir, "ledger"))
	defer l.Close()
	if stored := wantSound(t, l).Objects - 1; stored != bulkFiles && (acknowledged || stored != 0) {
		t.Fatalf("%d objects were added; acknowledged: %v", stored, acknowledged)
	}
	request := ledger.AddRequest{Subject: "again"}
	for _, name := range bulkNames() {
		request.Files = append(request.Files, ledger.File{Path: filepath.Join(dir, name)})
	}
	_, err := l.Add(t.Context(), request)
	if ledgertest.Check(t, err); wantSound(t, l).Objects != 1+bulkFiles {
		t.Fatal("adding again did not store them all")
	}
}

// A retry finds its objects in the pack that its killed first try wrote, and must sync them first.
func TestARetryDoesNotTrustAPackThatWasNeverSynced(t *testing.T) {
	for _, prepare := range []func(*testing.T, string, *ledger.Ledger){nil, tearPack} {
		dir, killed := clone(t, scenario{prepare: prepare}.template(t)), false
		survive(t, dir, cutPower(t, dir, func(c call) unix.Errno {
			if c.name == "sync" && strings.HasSuffix(c.path, ".pack") && !killed && holds(t, filepath.Join(dir, "ledger"), "two.txt") {
				killed = true
				return kill
			}
			return proceed
		}, submitArgs, submitArgs), checkSubmit)
		if !killed {
			t.Fatal("no pack was synced")
		}
	}
}

func TestAChangeSyncsEachFileAndFolderOnce(t *testing.T) {
	dir, syncs := clone(t, scenario{prepare: writeBulk}.template(t)), 0
	p := record(dir, append([]string{"add", "--for", "bulk"}, bulkNames()...)...)
	supervise(t, p, func(c call) unix.Errno {
		if c.name == "sync" && strings.Contains(c.path, "/objects") {
			syncs++
		}
		return proceed
	})
	// Two large files, their folders and the one above; the last pack, a spool and the folder of packs.
	if !p.ProcessState.Success() || syncs > 8 {
		t.Errorf("%d syncs for %d objects\n%s", syncs, bulkFiles, &p.stderr)
	}
}
