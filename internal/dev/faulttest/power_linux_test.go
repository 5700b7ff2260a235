//go:build amd64 || arm64

package faulttest

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/record/record/internal/dev/ledgertest"
)

// A disk follows what a process has synced. It promises no more than POSIX: a file's bytes last
// once the file is synced, and its name once its folder is.
type disk struct {
	t     *testing.T
	nodes map[uint64]*node // by inode
}

type node struct {
	file     *os.File // held open, so that the inode is not used again
	isFolder bool
	data     []byte
	names    map[string]*node
}

func (d *disk) find(path string) *node {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	info, err := f.Stat()
	ledgertest.Check(d.t, err)
	inode := info.Sys().(*syscall.Stat_t).Ino
	if d.nodes[inode] == nil {
		d.nodes[inode] = &node{file: f, isFolder: info.IsDir()}
		d.t.Cleanup(func() { _ = f.Close() })
	} else {
		_ = f.Close()
	}
	return d.nodes[inode]
}

func (n *node) visibleData() []byte {
	data, _ := io.ReadAll(io.NewSectionReader(n.file, 0, 1<<30))
	return data
}

func (d *disk) visibleNames(n *node) map[string]*node {
	names, dir := map[string]*node{}, fmt.Sprint("/proc/self/fd/", n.file.Fd())
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if child := d.find(filepath.Join(dir, entry.Name())); child != nil {
			names[entry.Name()] = child
		}
	}
	return names
}

func (d *disk) sync(n *node, below bool) {
	if !n.isFolder {
		n.data = n.visibleData()
		return
	}
	if n.names = d.visibleNames(n); below {
		for _, child := range n.names {
			d.sync(child, true)
		}
	}
}

// An image is what a power loss leaves: paths, with nil for a folder.
type image map[string][]byte

// lose adds what is left of n. Without chance nothing unsynced is. With it, each unsynced name may
// last, and unsynced bytes may last whole, in part, or as zeros.
func (d *disk) lose(left image, path string, n *node, chance *rand.Rand) {
	if !n.isFolder {
		left[path] = append([]byte{}, n.data...)
		if now := n.visibleData(); chance != nil && string(now) != string(n.data) {
			kept := min(len(n.data), len(now))
			cut := kept + chance.IntN(len(now)-kept+1)
			hole := slices.Concat(now[:kept], make([]byte, cut-kept), now[cut:])
			left[path] = append([]byte{}, [][]byte{n.data, now, now[:cut], hole}[chance.IntN(4)]...)
		}
		return
	}
	left[path] = nil
	visible := d.visibleNames(n)
	names := slices.AppendSeq(slices.Collect(maps.Keys(visible)), maps.Keys(n.names))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		child := n.names[name]
		if chance != nil && chance.IntN(2) == 0 {
			child = visible[name]
		}
		if child != nil {
			d.lose(left, filepath.Join(path, name), child, chance)
		}
	}
}

func (left image) restore(t *testing.T, dir string) {
	ledgertest.Check(t, os.RemoveAll(dir))
	for _, path := range slices.Sorted(maps.Keys(left)) {
		if left[path] == nil {
			ledgertest.Check(t, os.Mkdir(filepath.Join(dir, path), 0o777))
		} else {
			ledgertest.Check(t, os.WriteFile(filepath.Join(dir, path), left[path], 0o666))
		}
	}
}

type outage struct {
	when string
	left image
}

// cutPower runs commands one after another, and takes images before each sync and at the end.
func cutPower(t *testing.T, dir string, answer func(call) unix.Errno, commands ...[]string) (outages []outage) {
	d, chance := &disk{t, map[uint64]*node{}}, rand.New(rand.NewPCG(1, 1))
	root := d.find(dir)
	d.sync(root, true)
	take := func(when string) {
		for i := range scale(2, 12) {
			left := image{}
			d.lose(left, ".", root, []*rand.Rand{nil, chance}[min(i, 1)])
			outages = append(outages, outage{when, left})
		}
	}
	var p *process
	for _, args := range commands {
		p = record(dir, args...)
		supervise(t, p, func(c call) unix.Errno {
			verdict := answer(c)
			if c.name == "sync" && verdict == proceed {
				take("before " + strings.Replace(c.String(), dir, ".", 1))
				if n := d.find(c.path); n != nil {
					d.sync(n, false)
				}
			}
			return verdict
		})
	}
	if !p.ProcessState.Success() {
		t.Fatalf("%s\n%s", p.ProcessState, &p.stderr)
	}
	take("acknowledged")
	return outages
}

func survive(t *testing.T, dir string, outages []outage, check func(*testing.T, string, bool)) {
	step := scale(max(len(outages)/5, 1), 1)
	for i, o := range outages {
		if acknowledged := o.when == "acknowledged"; acknowledged || i%step == 0 {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				defer func() {
					if t.Failed() {
						t.Log(o.when)
					}
				}()
				o.left.restore(t, dir)
				check(t, dir, acknowledged)
			})
		}
	}
	t.Logf("%d outages", len(outages))
}

func TestPowerLossDropsNothingAcknowledged(t *testing.T) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			dir := clone(t, s.template(t))
			survive(t, dir, cutPower(t, dir, func(call) unix.Errno { return proceed }, s.args), s.check)
		})
	}
}

// A retry is answered from events that its killed first try wrote, and must sync them first.
func TestARetryDoesNotTrustWhatWasNeverSynced(t *testing.T) {
	dir, killed := clone(t, scenario{}.template(t)), false
	survive(t, dir, cutPower(t, dir, func(c call) unix.Errno {
		if c.name == "sync" && c.path == filepath.Join(dir, segment) && !killed {
			killed = true
			return kill
		}
		return proceed
	}, submitArgs, submitArgs), checkSubmit)
}

// The simulation must be able to lose something, or the tests above show nothing.
func TestUnsyncedWritesAreLost(t *testing.T) {
	dir, d := t.TempDir(), &disk{t, map[uint64]*node{}}
	root := d.find(dir)
	for _, name := range []string{"whole", "named", "nameless"} {
		ledgertest.Check(t, os.WriteFile(filepath.Join(dir, name), []byte("data"), 0o666))
		if name == "named" {
			d.sync(root, false)
		} else {
			d.sync(d.find(filepath.Join(dir, name)), false)
		}
	}
	left := image{}
	if d.lose(left, ".", root, nil); len(left) != 3 || string(left["whole"]) != "data" || len(left["named"]) != 0 {
		t.Errorf("a power loss left %q", left)
	}
}
