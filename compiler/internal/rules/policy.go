package rules

import (
	"fmt"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/parallel"
)

var policy = rule{
	id: "policy", severity: model.Error,
	summary: "An object fails one of the fleet's own `policies`",
	doc:     "Each regular field of the policy's `require` must be present in the object; `field?:` means \"if present\". A policy sets its own severity.",
	run: func(p *Pass) {
		if p.Fleet == nil {
			return
		}
		for _, policy := range p.Fleet.Policies {
			parallel.Each(p.ctx, len(p.items), func(i int) {
				item := p.items[i]
				if !policy.Covers(item.Object) || !policy.Selector.Matches(item.App.On.Labels) {
					return
				}
				for _, violation := range policy.Check(item.Object) {
					message := fmt.Sprintf("%s breaks the policy %s: %s", item, policy.Name, violation.Message)
					if policy.Message != "" {
						message = fmt.Sprintf("%s breaks the policy %s: %s (%s)", item, policy.Name, policy.Message, violation.Message)
					}
					p.report(item, finding{
						path: violation.Path, severity: policy.Severity, message: message,
						notes: []model.Note{{Message: "required here", Position: policy.Origin.At(append(model.Path{"require"}, violation.Path...)...)}},
					})
				}
			})
		}
	},
}
