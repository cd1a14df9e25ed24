// Package parallel spreads work over all cores.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Each calls work for every index below n, and starts no more once ctx ends.
// A panic in work becomes the caller's, who can recover from it.
func Each(ctx context.Context, n int, work func(i int)) {
	var next atomic.Int64
	var crash atomic.Pointer[string]
	var workers sync.WaitGroup
	// Twice the cores, since a worker may wait for a download or for a result that another computes.
	for range min(n, 2*runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					crash.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
				}
			}()
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
	if report := crash.Load(); report != nil {
		panic(*report)
	}
}
