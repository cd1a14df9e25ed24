package limit

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// roomyHeap is the size to which the heap may grow between collections, as far as the percentages allow.
	roomyHeap = 320 << 20
	// These bound the growth between two collections. Go's own is 100 percent.
	leastPercent, mostPercent = 50, 400
)

// PaceCollector makes Go collect less often while the heap is small, and more often once it is large. It never
// returns. Rendering makes much garbage and keeps little, so by default a third of the time would go to collecting.
func (l Limits) PaceCollector() {
	// Garbage alone must not take a step past its limit.
	goal := min(roomyHeap, l.Memory/2)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for percent := int64(0); ; time.Sleep(interval) {
		metrics.Read(live)
		inUse := max(int64(live[0].Value.Uint64()), 1)
		wanted := min(max(100*(goal-inUse)/inUse, leastPercent), mostPercent)
		if wanted != percent {
			percent = wanted
			debug.SetGCPercent(int(percent))
		}
	}
}
