package fleet

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Selector picks clusters by their labels. The empty one picks all.
type Selector map[string]requirement

type requirement struct {
	// In is nil when any value will do.
	In     []string `json:"-"`
	Not    []string `json:"not"`
	Exists *bool    `json:"exists"`
}

func (r *requirement) UnmarshalJSON(data []byte) error {
	type fields requirement
	switch data[0] {
	case '"':
		r.In = make([]string, 1)
		return json.Unmarshal(data, &r.In[0])
	case '[':
		return json.Unmarshal(data, &r.In)
	}
	return json.Unmarshal(data, (*fields)(r))
}

// Matches reports whether a cluster with these labels is selected.
func (s Selector) Matches(labels map[string]string) bool {
	_, refused := s.firstRefusal(labels)
	return !refused
}

// firstRefusal returns the first label whose requirement is not met.
func (s Selector) firstRefusal(labels map[string]string) (label string, refused bool) {
	for _, label := range slices.Sorted(maps.Keys(s)) {
		value, present := labels[label]
		if r := s[label]; r.In != nil && (!present || !slices.Contains(r.In, value)) ||
			present && slices.Contains(r.Not, value) || r.Exists != nil && *r.Exists != present {
			return label, true
		}
	}
	return "", false
}

// reason says why a cluster with these labels is or is not selected.
func (s Selector) reason(labels map[string]string) string {
	state := func(label string) string {
		if value, present := labels[label]; present {
			return fmt.Sprintf("%s=%s", label, value)
		}
		return "no label " + label
	}
	if label, refused := s.firstRefusal(labels); refused {
		return "its selector does not match: the cluster has " + state(label)
	}
	if len(s) == 0 {
		return "its selector is {}, which matches every cluster"
	}
	var states []string
	for _, label := range slices.Sorted(maps.Keys(s)) {
		states = append(states, state(label))
	}
	return "its selector matches: the cluster has " + strings.Join(states, ", ")
}
