package fields

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/pmezard/go-difflib/difflib"
)

// listKeys are the fields that may identify an item of a list, the most likely first.
var listKeys = []string{"name", "mountPath", "containerPort", "port", "secretKey", "key", "host"}

// lists matches items by a key if they all have one, and otherwise by their content.
func (c *comparison) lists(path string, before, after []any) {
	if reflect.DeepEqual(before, after) {
		return
	}
	for _, key := range listKeys {
		oldKeys := itemKeys(before, key)
		newKeys := itemKeys(after, key)
		if oldKeys != nil && newKeys != nil {
			c.keyedLists(path, key, keyed{oldKeys, before}, keyed{newKeys, after})
			return
		}
	}
	c.alignedLists(path, before, after)
}

// alignedLists skips the items that both lists have, so that an insertion does not shift the rest.
func (c *comparison) alignedLists(path string, before, after []any) {
	for _, run := range difflib.NewMatcher(identities(before), identities(after)).GetOpCodes() {
		if run.Tag == equalRun {
			continue
		}
		for offset := range max(run.I2-run.I1, run.J2-run.J1) {
			i := run.I1 + offset
			j := run.J1 + offset
			switch {
			case j >= run.J2:
				c.add(indexed(path, i), Removed, before[i], nil)
			case i >= run.I2:
				c.add(indexed(path, j), Added, nil, after[j])
			default:
				c.values(indexed(path, j), before[i], after[j])
			}
		}
	}
}

func indexed(path string, i int) string { return path + "[" + strconv.Itoa(i) + "]" }

// keyed is a list whose items each have a key of their own.
type keyed struct {
	keys  []string
	items []any
}

func (k keyed) byKey() map[string]any {
	items := make(map[string]any, len(k.keys))
	for i, key := range k.keys {
		items[key] = k.items[i]
	}
	return items
}

// itemKeys returns each item's value for a field, or nil unless they all have one and no two the same.
func itemKeys(items []any, field string) []string {
	keys := []string{}
	seen := map[string]bool{}
	for _, item := range items {
		body, _ := item.(map[string]any)
		_, isText := body[field].(string)
		_, isNumber := body[field].(int64)
		if !isText && !isNumber {
			return nil
		}
		key := fmt.Sprint(body[field])
		if seen[key] {
			return nil
		}
		keys = append(keys, key)
		seen[key] = true
	}
	return keys
}

func (c *comparison) keyedLists(path, field string, before, after keyed) {
	oldItems := before.byKey()
	newItems := after.byKey()
	item := func(key string) string { return path + "[" + field + "=" + key + "]" }
	var oldOrder, newOrder []any
	for _, key := range before.keys {
		if newItems[key] == nil {
			c.add(item(key), Removed, oldItems[key], nil)
		} else {
			oldOrder = append(oldOrder, key)
		}
	}
	for _, key := range after.keys {
		if oldItems[key] == nil {
			c.add(item(key), Added, nil, newItems[key])
		} else {
			newOrder = append(newOrder, key)
			c.values(item(key), oldItems[key], newItems[key])
		}
	}
	if !slices.Equal(oldOrder, newOrder) {
		c.add(path, Reordered, oldOrder, newOrder)
	}
}

// identities returns texts that are equal where the items are.
func identities(items []any) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprintf("%T %#[1]v", item)
	}
	return texts
}
