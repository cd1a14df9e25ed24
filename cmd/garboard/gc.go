package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneGC collects rarely while the heap is small, and more often as it nears a
// ceiling. A fixed memory limit would instead make a fleet that outgrows it
// crawl. The user's own GOGC or GOMEMLIMIT wins.
func tuneGC() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		retuneGC(0)
	}
}

func retuneGC(int) {
	const ceiling, leastPercent, mostPercent = 530 << 20, 30, 500
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*ceiling/max(live[0].Value.Uint64(), 1), 100+leastPercent), 100+mostPercent) - 100))
	// This is garbage at once, so the next collection calls back.
	runtime.AddCleanup(new([64]byte), retuneGC, 0)
}
