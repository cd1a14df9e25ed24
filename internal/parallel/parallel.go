// Package parallel spreads work over all cores. It is garboard's only worker pool.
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
// A panic in work is raised again in the caller, who can recover from it.
func Each(ctx context.Context, n int, work func(i int)) {
	var started atomic.Int64
	var crash atomic.Pointer[string]

	worker := func() {
		defer func() {
			if cause := recover(); cause != nil {
				report := fmt.Sprintf("%v\n%s", cause, debug.Stack())
				crash.Store(&report)
			}
		}()
		for ctx.Err() == nil {
			i := int(started.Add(1)) - 1
			if i >= n {
				return
			}
			work(i)
		}
	}

	// Twice the cores, since a worker may wait for a download or for a result that another computes.
	var workers sync.WaitGroup
	for range min(n, 2*runtime.GOMAXPROCS(0)) {
		workers.Go(worker)
	}
	workers.Wait()

	if report := crash.Load(); report != nil {
		panic(*report)
	}
}

// Try is Each for work that can fail. It starts no more work after a failure.
//
// It returns the error of the lowest index that failed, or else ctx's error.
// Indexes start in order, so which error that is does not depend on timing.
func Try(ctx context.Context, n int, work func(i int) error) error {
	untilFailure, stop := context.WithCancel(ctx)
	defer stop()

	errs := make([]error, n)
	Each(untilFailure, n, func(i int) {
		errs[i] = work(i)
		if errs[i] != nil {
			stop()
		}
	})

	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Await returns what work returns, or the zero value if ctx ends first.
// It is for work that cannot be cancelled, whose goroutine then keeps running.
func Await[T any](ctx context.Context, work func() T) (result T) {
	if ctx.Err() != nil {
		return result
	}
	done := make(chan T, 1)
	go func() { done <- work() }()
	select {
	case result = <-done:
	case <-ctx.Done():
	}
	return result
}
