// Package limit ends a run when one step of it takes too much time or memory.
//
// CUE's evaluator and a template's functions cannot be stopped from outside. A run can only
// abandon them, and they go on until the process ends. So the command sets limits, and the Go API has none.
package limit

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/garboard/garboard/compiler/model"
)

// The variables that change the limits.
const (
	TimeVariable   = "GARBOARD_TIME_LIMIT"
	MemoryVariable = "GARBOARD_MEMORY_LIMIT"
)

// Limits bind each step and not the run, so that they hold for a fleet of any size.
type Limits struct {
	Time time.Duration
	// Memory is the bytes that a step may add to the process.
	Memory int64
}

// FromEnvironment returns the default limits, or those that the variables set.
func FromEnvironment(getenv func(string) string) (Limits, error) {
	limits := Limits{Time: 30 * time.Second, Memory: 1 << 30}
	if text := getenv(TimeVariable); text != "" {
		duration, err := time.ParseDuration(text)
		if err != nil || duration <= 0 {
			return Limits{}, fmt.Errorf("%s is %q; write a time, as in 90s or 5m", TimeVariable, text)
		}
		limits.Time = duration
	}
	if text := getenv(MemoryVariable); text != "" {
		size, err := resource.ParseQuantity(strings.TrimSuffix(text, "B"))
		if err != nil || size.Value() < 1<<20 {
			return Limits{}, fmt.Errorf("%s is %q; write a size, as in 512MiB or 4GiB", MemoryVariable, text)
		}
		limits.Memory = size.Value()
	}
	return limits, nil
}

type (
	limitsKey   struct{}
	positionKey struct{}
)

// With returns a context whose runs are held to limits.
func With(ctx context.Context, limits Limits) context.Context {
	return context.WithValue(ctx, limitsKey{}, limits)
}

// At returns a context whose steps are reported at a position, unless they know a better one.
func At(ctx context.Context, at model.Position) context.Context {
	return context.WithValue(ctx, positionKey{}, at)
}

// Step is work that the user's input can make endless, and that waits for nothing.
type Step struct {
	// Scale multiplies the limits, for a step that grows with the fleet. 0 counts as 1.
	Scale int
	// Describe returns the start of the finding. Its message is a subject, such as "rendering the chart web".
	// It is called from another goroutine, while the step still runs.
	Describe func() model.Diagnostic
}

// Exceeded is the cause of a context that a limit has ended.
type Exceeded struct{ model.Diagnostic }

func (e *Exceeded) Error() string { return fmt.Sprintf("%s: %s; %s", e.Position, e.Message, e.Hint) }
