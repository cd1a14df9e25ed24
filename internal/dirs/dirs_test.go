package dirs

import "testing"

func TestWithinAndBelow(t *testing.T) {
	for _, test := range []struct {
		name, dir     string
		within, below bool
	}{
		{"apps/web", "apps", true, true},
		{"apps", "apps", true, false},
		{"apps-old/web", "apps", false, false},
		{"..data", ".", true, true},
		{".", ".", true, false},
		{"..", ".", false, false},
		{"../apps", ".", false, false},
	} {
		within := Within(test.name, test.dir)
		below := Below(test.name, test.dir)
		if within != test.within || below != test.below {
			t.Errorf("%s in %s: Within is %t and Below is %t", test.name, test.dir, within, below)
		}
	}
}
