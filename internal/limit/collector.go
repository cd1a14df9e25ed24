package limit

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// roomyHeap is the size up to which the heap may grow between collections, however little of it is in use.
const roomyHeap = 320 << 20

// PaceCollector makes Go collect less often while the heap is small, and never returns.
// Rendering makes much garbage and keeps little, so by default a third of the time would go to collecting.
func (l Limits) PaceCollector() {
	const usualPercent, smallestHeap = 100, 4 << 20
	// Garbage alone must not take a step past its limit.
	goal := min(roomyHeap, l.Memory/2)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for percent := usualPercent; ; time.Sleep(interval) {
		metrics.Read(live)
		inUse := max(int64(live[0].Value.Uint64()), smallestHeap)
		if wanted := max(usualPercent, int(100*(goal-inUse)/inUse)); wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
	}
}
