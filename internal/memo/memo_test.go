package memo

import "testing"

func TestAResultGoesOnceItIsUnusedForAWholePeriod(t *testing.T) {
	var clock Clock
	results := Map[string, int]{Clock: &clock}
	computed := map[string]int{}
	ask := func(key string) {
		results.Get(key, func() int {
			computed[key]++
			return 0
		})
	}
	ask("shared")
	ask("own")
	for range 2 {
		clock.Tick()
		ask("shared")
	}
	ask("own")
	if computed["shared"] != 1 || computed["own"] != 2 {
		t.Errorf("computed %v, want shared once and own twice", computed)
	}
}
