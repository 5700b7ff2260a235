package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// How far the heap may grow between garbage collections, in percent. GOGC overrides them all.
const (
	// This puts the first collection at 16 MiB, which most commands never reach.
	growthAtStart = 400
	usualGrowth   = 100
	// An audit's heap is large and has few pointers, so collecting it often costs little.
	growthInAudit = 15
)

// An audit starts with a small heap, which it would collect hundreds of times. This memory counts as part
// of it, and takes no room, since it is never touched.
var auditBallast []byte

// ExpectLargeHeap tunes the collector for an audit.
func ExpectLargeHeap() {
	if auditBallast == nil {
		auditBallast = make([]byte, 256<<20)
	}
	setGrowth(growthInAudit)
}

var growth atomic.Int64

func setGrowth(percent int) {
	if growth.Store(int64(percent)); os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

func PutOffFirstCollection() {
	setGrowth(growthAtStart)
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		if growth.Load() == growthAtStart {
			setGrowth(usualGrowth)
		}
	}, struct{}{})
}
