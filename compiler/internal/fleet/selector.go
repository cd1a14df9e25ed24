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
	for label, requirement := range s {
		if value, present := labels[label]; !requirement.isMetBy(value, present) {
			return false
		}
	}
	return true
}

// narrowestLabel returns, of the labels that must have one of some values, the one whose values count least.
func (s Selector) narrowestLabel(count func(label, value string) int) (narrowest string, found bool) {
	least := 0
	for _, label := range slices.Sorted(maps.Keys(s)) {
		total := 0
		for _, value := range s[label].In {
			total += count(label, value)
		}
		if s[label].In != nil && (!found || total < least) {
			narrowest, least, found = label, total, true
		}
	}
	return narrowest, found
}

// firstMismatch returns the first label whose requirement is not met.
func (s Selector) firstMismatch(labels map[string]string) (label string, found bool) {
	for _, label := range slices.Sorted(maps.Keys(s)) {
		value, present := labels[label]
		if !s[label].isMetBy(value, present) {
			return label, true
		}
	}
	return "", false
}

func (r requirement) isMetBy(value string, present bool) bool {
	if r.Exists != nil && *r.Exists != present {
		return false
	}
	if !present {
		return r.In == nil
	}
	isListed := r.In == nil || slices.Contains(r.In, value)
	return isListed && !slices.Contains(r.Not, value)
}

// reason says why a cluster with these labels is or is not selected.
func (s Selector) reason(labels map[string]string) string {
	if label, mismatched := s.firstMismatch(labels); mismatched {
		return "its selector does not match: the cluster has " + labelState(labels, label)
	}
	if len(s) == 0 {
		return "its selector is {}, which matches every cluster"
	}
	var states []string
	for _, label := range slices.Sorted(maps.Keys(s)) {
		states = append(states, labelState(labels, label))
	}
	return "its selector matches: the cluster has " + strings.Join(states, ", ")
}

func labelState(labels map[string]string, label string) string {
	if value, present := labels[label]; present {
		return fmt.Sprintf("%s=%s", label, value)
	}
	return "no label " + label
}

// describe says what a requirement asks of a label.
func (r requirement) describe(label string) string {
	switch {
	case r.Exists != nil && !*r.Exists:
		return "no label " + label
	case r.In != nil:
		return label + "=" + strings.Join(r.In, " or ")
	case len(r.Not) > 0:
		return label + " other than " + strings.Join(r.Not, " or ")
	}
	return "a label " + label
}
