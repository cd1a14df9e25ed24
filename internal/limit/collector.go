package limit

import (
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	// roomyHeap is the size to which the heap may grow between collections, as far as the percentages allow.
	roomyHeap = 320 << 20
	// These bound the growth between two collections. Go's own is 100 percent.
	leastPercent, mostPercent = 50, 400
)

var keepsEverything atomic.Bool

// KeepEverything says that the run holds all of its objects to the end. Collecting often would then free little.
func KeepEverything() { keepsEverything.Store(true) }

// PaceCollector makes Go collect less often while the heap is small, and more often once it is large. It never
// returns. Rendering makes much garbage and keeps little, so by default a third of the time would go to collecting.
func (l Limits) PaceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for percent := int64(0); ; time.Sleep(interval) {
		// Garbage alone must not take a step past its limit.
		goal := l.Memory / 2
		if !keepsEverything.Load() {
			goal = min(goal, roomyHeap)
		}
		metrics.Read(live)
		inUse := max(int64(live[0].Value.Uint64()), 1)
		wanted := min(max(100*(goal-inUse)/inUse, leastPercent), mostPercent)
		if wanted != percent {
			percent = wanted
			debug.SetGCPercent(int(percent))
		}
	}
}
