package parallel_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/garboard/garboard/internal/parallel"
)

func TestEveryIndexRunsOnce(t *testing.T) {
	calls := make([]atomic.Int32, 1000)
	err := parallel.Try(t.Context(), len(calls), func(i int) error {
		calls[i].Add(1)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for i := range calls {
		if count := calls[i].Load(); count != 1 {
			t.Errorf("index %d ran %d times", i, count)
		}
	}
}

func TestTryReturnsTheErrorOfTheLowestIndex(t *testing.T) {
	const n = 1000
	secondFailed := make(chan struct{})
	var calls atomic.Int32
	err := parallel.Try(t.Context(), n, func(i int) error {
		calls.Add(1)
		switch i {
		case 0:
			<-secondFailed
		case 1:
			defer close(secondFailed)
		}
		return fmt.Errorf("index %d", i)
	})
	if fmt.Sprint(err) != "index 0" {
		t.Errorf("got %v, want index 0", err)
	}
	if calls.Load() == n {
		t.Error("work went on after a failure")
	}
}

func TestNothingStartsOnceTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := parallel.Try(ctx, 10, func(int) error { return errors.New("it started") })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if report := fmt.Sprint(recover()); !strings.HasPrefix(report, "broken\n") {
			t.Errorf("recovered %q", report)
		}
	}()
	parallel.Each(t.Context(), 1, func(int) { panic("broken") })
}
