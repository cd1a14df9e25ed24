package limit

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/garboard/garboard/compiler/model"
)

func named(name string, scale int) Step {
	describe := func() model.Diagnostic { return model.Diagnostic{Message: name, Hint: "look"} }
	return Step{Scale: scale, Describe: describe}
}

func TestTheLimitIsOnAStepAndNotOnTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := Watch(With(t.Context(), Limits{Time: time.Second, Memory: 1 << 30}))
		defer stop()
		for scale := range 4 {
			end := Begin(ctx, named("a quick step", scale))
			time.Sleep(time.Duration(scale) * 900 * time.Millisecond)
			end()
		}

		Begin(At(ctx, model.Position{File: "a.cue", Line: 3}), named("the slow step", 0))
		<-ctx.Done()
		const want = "a.cue:3: the slow step takes longer than the limit of 1s; " +
			"look; if the work is as it should be, raise GARBOARD_TIME_LIMIT"
		if got := context.Cause(ctx).Error(); got != want {
			t.Errorf("got %s", got)
		}
	})
}

func TestFromEnvironment(t *testing.T) {
	for _, test := range []struct {
		time, memory string
		want         Limits
	}{
		{"", "", Limits{30 * time.Second, 1 << 30}},
		{"5m", "4GiB", Limits{5 * time.Minute, 4 << 30}},
		{"1s", "512Mi", Limits{time.Second, 512 << 20}},
		{"90", "", Limits{}},
		{"0s", "", Limits{}},
		{"", "4", Limits{}},
		{"", "plenty", Limits{}},
	} {
		variables := map[string]string{TimeVariable: test.time, MemoryVariable: test.memory}
		got, err := FromEnvironment(func(name string) string { return variables[name] })
		if got != test.want || (err != nil) != (test.want == Limits{}) {
			t.Errorf("%v gives %v, %v", variables, got, err)
		}
	}
}
