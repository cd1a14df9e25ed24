package handwritten

import "slices"

// rootTrees returns the trees whose entries no other tree deploys, and one tree of each cycle.
func rootTrees(trees []*appTree) []*appTree {
	usedFiles := map[*appTree]map[string]bool{}
	deployed := map[string]bool{}
	for _, each := range trees {
		usedFiles[each] = map[string]bool{}
		for _, node := range each.nodes {
			for _, name := range node.used {
				usedFiles[each][name] = true
				deployed[name] = deployed[name] || name != each.name
			}
		}
	}
	// Entries that nothing deploys come first, then those that use the most files.
	rank := func(t *appTree) int {
		if deployed[t.name] {
			return len(usedFiles[t])
		}
		return len(deployed) + 1
	}
	byRank := func(a, b *appTree) int { return rank(b) - rank(a) }

	covered := map[string]bool{}
	chosen := map[*appTree]bool{}
	for _, each := range slices.SortedStableFunc(slices.Values(trees), byRank) {
		if !covered[each.name] || each.isConfigured {
			chosen[each] = true
			for name := range usedFiles[each] {
				// A chart that deploys itself does not cover its other installations.
				covered[name] = covered[name] || name != each.name
			}
		}
	}
	return slices.DeleteFunc(trees, func(each *appTree) bool { return !chosen[each] })
}
