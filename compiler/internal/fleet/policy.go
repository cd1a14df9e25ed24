package fleet

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/suggest"
)

// Policy is a constraint that rendered objects must satisfy.
type Policy struct {
	Name     string         `json:"-"`
	Kinds    []string       `json:"kinds"`
	Selector Selector       `json:"selector"`
	Message  string         `json:"message"`
	Severity model.Severity `json:"severity"`
	Origin   model.Origin   `json:"-"`

	loader     *loader
	require    cue.Value
	violations memo.Map[model.Digest, []Violation]
}

func (l *loader) readPolicies(names []string) []*Policy {
	var policies []*Policy
	for _, name := range names {
		at := model.Path{"policies", name}
		value := lookup(l.root, at...)
		policy := &Policy{
			Name:     name,
			Severity: model.Error,
			Origin:   l.origin(scope{}, at...),
			loader:   l,
			require:  child(value, "require"),
		}
		policy.violations.Clock = l.clock
		end := l.beginField(at, "")
		plain := export(value, anyDepth)
		ok := value.Validate() == nil
		end()
		for _, field := range manifest.Keys(plain) {
			if ok && field != "require" {
				ok = l.reportErrors(child(value, field).Validate(cue.Concrete(true)))
			}
		}
		if l.check(plain, shapes().policy, at, scope{}) && ok && l.decode(plain, policy, at) && l.checkKinds(policy) {
			policies = append(policies, policy)
		}
	}
	return policies
}

// checkKinds reports a misspelt built-in kind, which would silently turn the policy off.
func (l *loader) checkKinds(policy *Policy) bool {
	var builtin []string
	for _, api := range kube.BuiltinAPIs(kube.Version{}) {
		builtin = append(builtin, path.Base(api))
	}
	ok := true
	for i, written := range policy.Kinds {
		group, kind := path.Split(written)
		near, isNear := suggest.Closest(kind, builtin)
		switch at := policy.Origin.At("kinds", strconv.Itoa(i)); {
		case apiVersion.MatchString(group):
			l.fail(at, fmt.Sprintf("write %q", kind), "%q starts with a version, where a group belongs", written)
			ok = false
		case isNear && !slices.Contains(builtin, kind) && !strings.Contains(group, "."):
			l.report(diag.Finding{
				Severity:   model.Warning,
				At:         at,
				Message:    fmt.Sprintf("%s is not a built-in kind", kind),
				Hint:       fmt.Sprintf("did you mean %q? If it is a custom kind, write it with its group", near),
				Correction: suggest.Correction{Written: kind, Meant: near},
			})
		}
	}
	return ok
}

var apiVersion = regexp.MustCompile(`^v[0-9]+((alpha|beta)[0-9]+)?/$`)

// Covers reports whether the policy is about an object's kind.
func (p *Policy) Covers(object *model.Object) bool {
	return slices.ContainsFunc(p.Kinds, func(kind string) bool {
		group, name, qualified := strings.Cut(kind, "/")
		inGroup := group == object.Group() || group == "core" && object.Group() == ""
		return kind == object.Kind || qualified && name == object.Kind && inGroup
	})
}
