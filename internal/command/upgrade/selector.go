package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/lists"
)

// selectorField returns an override's `selector` for one that is written as for kubectl.
func selectorField(written string) (string, error) {
	requirements, err := labels.ParseToRequirements(written)
	if err != nil {
		return "", err
	}
	var fields []string
	for _, ofLabel := range lists.GroupBy(requirements, func(r labels.Requirement) string { return r.Key() }) {
		value, err := selectorValue(ofLabel)
		if err != nil {
			return "", err
		}
		fields = append(fields, cuetext.Label(ofLabel[0].Key())+": "+value)
	}
	if len(fields) == 1 {
		return "selector: " + fields[0], nil
	}
	return "selector: {" + strings.Join(fields, ", ") + "}", nil
}

// selectorValue joins the requirements of one label. Some cluster meets them all, so they do not contradict.
func selectorValue(requirements []labels.Requirement) (string, error) {
	together := labels.NewSelector().Add(requirements...)
	var admitted, refused []string
	mustExist := false
	for _, requirement := range requirements {
		switch requirement.Operator() {
		case selection.Equals, selection.DoubleEquals, selection.In:
			admitted = slices.DeleteFunc(requirement.Values().List(), func(value string) bool {
				return !together.Matches(labels.Set{requirement.Key(): value})
			})
		case selection.NotEquals, selection.NotIn:
			refused = append(refused, requirement.Values().List()...)
		case selection.Exists:
			mustExist = true
		case selection.DoesNotExist:
			return "{exists: false}", nil
		default:
			return "", fmt.Errorf("an override's selector cannot say %s; list the values", requirement.String())
		}
	}
	switch {
	case len(admitted) == 1:
		return cuetext.Value(admitted[0]), nil
	case len(admitted) > 1:
		return textList(admitted), nil
	case len(refused) == 0:
		return "{exists: true}", nil
	case mustExist:
		return "{exists: true, not: " + textList(refused) + "}", nil
	}
	return "{not: " + textList(refused) + "}", nil
}

func textList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = cuetext.Value(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
