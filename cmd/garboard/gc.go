package main

import (
	"os"
	"runtime/debug"
)

// tuneGC trades memory for time, as suits a process that is short-lived and
// whose heap only grows. The user's own GOGC or GOMEMLIMIT wins.
func tuneGC() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(850 << 20)
}
