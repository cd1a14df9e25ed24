package reads

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/suggest"
)

// Unread is an outermost key that nothing reads.
type Unread struct {
	Path model.Path
	// Layer is the index of the last layer that sets it.
	Layer int

	value any
	// beside holds what is read of the map that it is in.
	beside  []*Key
	isLoose bool
}

// Check returns the keys that nothing reads, by path. Of the layers, the later wins.
func (r *Reads) Check(layers []model.Layer) []Unread {
	found := r.checkLayers(layers, nil)
	if len(found) == 0 || !r.Templated {
		return found
	}
	var texts []string
	for _, layer := range layers {
		eachTemplate(layer.Values, func(text string) { texts = append(texts, text) })
	}
	if len(texts) == 0 {
		return found
	}
	slices.Sort(texts)
	return r.checkLayers(layers, mentions(slices.Compact(texts), r.Aliases))
}

func (r *Reads) checkLayers(layers []model.Layer, mentioned *Key) []Unread {
	var found []Unread
	for i, layer := range slices.Backward(layers) {
		for _, unread := range r.search(layer.Values, mentioned) {
			unread.Layer = i
			if !r.excuses(unread) {
				found = append(found, unread)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Unread) int { return slices.Compare(a.Path, b.Path) })
	return slices.CompactFunc(found, func(a, b Unread) bool { return slices.Equal(a.Path, b.Path) })
}

// excuses reports whether an unread key may be meant all the same.
func (r *Reads) excuses(unread Unread) bool {
	name := unread.name()
	hasAnchorPrefix := strings.HasPrefix(name, "x-") || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
	switch {
	case strings.Contains(name, "{{"):
		return true
	case len(unread.Path) == 1 && hasAnchorPrefix:
		return true // such keys usually hold YAML anchors
	case unread.isLoose:
		_, isMisspelt := suggest.Closest(name, unread.siblings())
		endsInName := func(path string) bool { return path == name || strings.HasSuffix(path, "."+name) }
		return !isMisspelt || slices.ContainsFunc(r.Idle, endsInName)
	}
	// A null may delete one of the chart's defaults.
	return unread.value == nil && r.isIdle(unread.Path)
}

func (r *Reads) isIdle(path model.Path) bool {
	_, found := slices.BinarySearch(r.Idle, path.String())
	return found
}

func (u Unread) name() string { return u.Path[len(u.Path)-1] }

// siblings returns the names that are read beside the key, sorted.
func (u Unread) siblings() []string {
	var names []string
	for _, key := range u.beside {
		names = slices.AppendSeq(names, maps.Keys(key.Named))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// search is a walk through values beside the keys that read them.
type search struct {
	// mentioned is what the user's own templates read, in whichever chart they are run.
	mentioned *Key
	path      model.Path
	found     []Unread
}

func (r *Reads) search(values map[string]any, mentioned *Key) []Unread {
	s := search{mentioned: mentioned}
	s.visit(values, append(make([]*Key, 0, 32), r.Values), false)
	return s.found
}

// visit checks a value against every key that stands for it. It may overwrite the spare capacity of keys.
func (s *search) visit(value any, keys []*Key, isLoose bool) {
	if s.mentioned != nil && slices.ContainsFunc(keys, func(key *Key) bool { return key.Chart }) {
		keys = append(keys, s.mentioned)
	}
	for _, key := range keys {
		if key.Whole {
			return
		}
		isLoose = isLoose || key.Loose
	}
	switch value := value.(type) {
	case map[string]any:
		for name, child := range value {
			s.path = append(s.path, name)
			if next := below(keys, name); len(next) > 0 {
				s.visit(child, next, isLoose)
			} else {
				unread := Unread{Path: slices.Clone(s.path), value: child, beside: slices.Clone(keys), isLoose: isLoose}
				s.found = append(s.found, unread)
			}
			s.path = s.path[:len(s.path)-1]
		}
	case []any:
		for i, item := range value {
			s.path = append(s.path, strconv.Itoa(i))
			if next := below(keys, hole); len(next) > 0 {
				s.visit(item, next, isLoose)
			}
			s.path = s.path[:len(s.path)-1]
		}
	}
}

// below returns the keys that stand for a child. To save allocations, it puts them in the spare capacity of keys.
func below(keys []*Key, name string) []*Key {
	next := keys[len(keys):]
	for _, key := range keys {
		if named := key.Named[name]; named != nil {
			next = append(next, named)
		}
		if key.Any != nil {
			next = append(next, key.Any)
		}
	}
	return next
}
