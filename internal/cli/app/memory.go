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
	GrowthInAudit = 30
)

var growth atomic.Int64

func SetGrowth(percent int) {
	if growth.Store(int64(percent)); os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

func PutOffFirstCollection() {
	SetGrowth(growthAtStart)
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		if growth.Load() == growthAtStart {
			SetGrowth(usualGrowth)
		}
	}, struct{}{})
}
