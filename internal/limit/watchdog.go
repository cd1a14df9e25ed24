package limit

import (
	"context"
	"fmt"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/garboard/garboard/compiler/model"
)

const (
	interval = 10 * time.Millisecond
	// Go ends the process when a stack outgrows 512 MiB, so stacks count extra, to be stopped well before.
	stackWeight = 8
)

type watchdog struct {
	limits Limits

	mutex sync.Mutex
	steps map[*runningStep]bool
	// memory is what the process used at the last look.
	memory int64
}

type runningStep struct {
	Step
	fallback    model.Position
	start       time.Time
	startMemory int64
}

type watchdogKey struct{}

// Watch returns a context that ends, with an *Exceeded as its cause, when one of its steps
// passes the limits of ctx. The caller calls stop when the run is over.
func Watch(ctx context.Context) (_ context.Context, stop func()) {
	limits, isLimited := ctx.Value(limitsKey{}).(Limits)
	if !isLimited {
		return ctx, func() {}
	}
	w := &watchdog{limits: limits, steps: map[*runningStep]bool{}, memory: memoryInUse()}
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, watchdogKey{}, w))
	go func() {
		for ctx.Err() == nil {
			time.Sleep(interval)
			if exceeded := w.look(); exceeded != nil {
				cancel(exceeded)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// Begin starts a step, if ctx is watched. The caller calls end when the step is done.
func Begin(ctx context.Context, step Step) (end func()) {
	w, isWatched := ctx.Value(watchdogKey{}).(*watchdog)
	if !isWatched {
		return func() {}
	}
	running := &runningStep{Step: step, start: time.Now()}
	running.fallback, _ = ctx.Value(positionKey{}).(model.Position)

	w.mutex.Lock()
	defer w.mutex.Unlock()
	running.startMemory = w.memory
	w.steps[running] = true
	return func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		delete(w.steps, running)
	}
}

// look returns the step that has passed a limit, or nil. Steps share the process's memory,
// so of several it is the oldest: those that do no harm come and go.
func (w *watchdog) look() *Exceeded {
	memory := memoryInUse()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.memory = memory

	var oldest *runningStep
	var excess, variable string
	for step := range w.steps {
		if oldest != nil && oldest.start.Before(step.start) {
			continue
		}
		scale := int64(max(step.Scale, 1))
		timeLimit := w.limits.Time * time.Duration(scale)
		memoryLimit := w.limits.Memory * scale
		switch {
		// Go lets the heap double before it collects, which is not the step's doing.
		case memory-2*step.startMemory > memoryLimit:
			oldest, variable = step, MemoryVariable
			excess = fmt.Sprintf("needs more memory than the limit of %d MiB", memoryLimit>>20)
		case time.Since(step.start) > timeLimit:
			oldest, variable = step, TimeVariable
			excess = fmt.Sprintf("takes longer than the limit of %s", timeLimit)
		}
	}
	if oldest == nil {
		return nil
	}
	return oldest.exceeded(excess, variable)
}

func (s *runningStep) exceeded(excess, variable string) *Exceeded {
	diagnostic := s.Describe()
	diagnostic.Severity = model.Error
	diagnostic.Position = diagnostic.Or(s.fallback)
	diagnostic.Message += " " + excess
	diagnostic.Hint += "; if the work is as it should be, raise " + variable
	return &Exceeded{diagnostic}
}

func memoryInUse() int64 {
	samples := []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"},
	}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() + stackWeight*samples[1].Value.Uint64())
}
