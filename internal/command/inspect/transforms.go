package inspect

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/fields"
)

// TransformChange is what one transform has done to one object.
type TransformChange struct {
	Transform string `json:"transform"`
	// Position is the transform's.
	model.Position
	// Object is Kind/name.
	Object    string `json:"object"`
	Namespace string `json:"namespace,omitempty"`
	// Removed is set if a patch has deleted the object.
	Removed bool           `json:"removed,omitempty"`
	Fields  []fields.Field `json:"fields,omitempty"`
}

// transformChanges joins the steps that a transform has taken on an object, such as moving an image and pinning it.
func transformChanges(steps []model.Transformation) []TransformChange {
	var joined []model.Transformation
	for _, step := range steps {
		i := slices.IndexFunc(joined, func(earlier model.Transformation) bool {
			leadsOn := earlier.After != nil && earlier.After.Digest == step.Before.Digest
			return leadsOn && earlier.Transform == step.Transform && earlier.Origin.At() == step.Origin.At()
		})
		if i < 0 {
			joined = append(joined, step)
		} else {
			joined[i].After = step.After
		}
	}

	var changes []TransformChange
	for _, step := range joined {
		change := TransformChange{
			Transform: step.Transform,
			Position:  step.Origin.At(),
			Object:    step.Before.String(),
			Namespace: step.Before.Namespace,
			Removed:   step.After == nil,
		}
		if step.After != nil {
			change.Fields = fields.Compare(step.Before.Body(), step.After.Body())
		}
		changes = append(changes, change)
	}
	return changes
}

// stepsTo returns the steps that have led to an object, in order.
func stepsTo(object *model.Object, steps []model.Transformation) []model.Transformation {
	var leading []model.Transformation
	for _, step := range slices.Backward(steps) {
		if step.After != nil && step.After.Digest == object.Digest {
			leading = append(leading, step)
			object = step.Before
		}
	}
	slices.Reverse(leading)
	return leading
}

func (c TransformChange) heading() string {
	return fmt.Sprintf("transform %s (%s)", c.Transform, shortPlace(c.Position))
}

// lines describes the fields, a line for each.
func (c TransformChange) lines() []string {
	if c.Removed {
		return []string{"is removed"}
	}
	var lines []string
	for _, field := range c.Fields {
		switch {
		case field.Lines != nil:
			lines = append(lines, field.Path+":")
			for _, line := range field.Lines {
				if line != "" && (line[0] == '+' || line[0] == '-') {
					lines = append(lines, "  "+line)
				}
			}
		case field.Action == fields.Added:
			lines = append(lines, fmt.Sprintf("%s: %s", field.Path, compactJSON(field.New)))
		case field.Action == fields.Changed:
			const format = "%s: %s, was %s"
			lines = append(lines, fmt.Sprintf(format, field.Path, compactJSON(field.New), compactJSON(field.Old)))
		default:
			lines = append(lines, fmt.Sprintf("%s is %s", field.Path, field.Action))
		}
	}
	return lines
}
