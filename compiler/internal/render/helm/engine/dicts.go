package engine

import "slices"

// These are sprig's functions that read one key of a map or change their argument. They tell the recorder so.

// Get is sprig's get.
func (c Call) Get(table map[string]any, key string) any {
	if !c.HasKey(table, key) {
		return ""
	}
	return table[key]
}

// HasKey is sprig's hasKey.
func (c Call) HasKey(table map[string]any, key string) bool {
	c.frame.run.recorder.readKey(table, key)
	_, isPresent := table[key]
	return isPresent
}

// Set is sprig's set.
func (c Call) Set(table map[string]any, key string, value any) map[string]any {
	c.frame.run.recorder.change(table)
	table[key] = value
	return table
}

// Unset is sprig's unset.
func (c Call) Unset(table map[string]any, key string) map[string]any {
	c.frame.run.recorder.change(table)
	delete(table, key)
	return table
}

// SortAlpha is sprig's sortAlpha, which sorts a list of strings in place.
func (c Call) SortAlpha(list any) []string {
	if texts, ok := list.([]string); ok && !slices.IsSorted(texts) {
		c.frame.run.recorder.giveUp()
	}
	return sprigFunctions()["sortAlpha"].(func(any) []string)(list)
}
