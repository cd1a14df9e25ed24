package immutable

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// droppedVersions finds the versions that a CRD drops while status.storedVersions may still name them.
func droppedVersions(c change) []Rejection {
	if !c.Before.IsCRD() {
		return nil
	}
	var stored, served []string
	for _, version := range manifest.List(c.Before.Body, "spec", "versions") {
		name := manifest.String(version, "name")
		switch {
		case versionOf(c.After, name) != nil:
		case manifest.Get(version, "storage") == true:
			stored = append(stored, name)
		case manifest.Get(version, "served") == true:
			served = append(served, name)
		}
	}

	const migrate = "rewrite the stored objects, and take %[1]s out of the CRD's status.storedVersions"
	var rejections []Rejection
	for _, name := range stored {
		rejections = append(rejections, Rejection{
			Message: "drops version " + name + ", in which its objects are stored; the API server will reject that",
			Hint:    fmt.Sprintf("first go to a release that has both %s and its successor, "+migrate, name),
		})
	}
	for _, name := range served {
		rejections = append(rejections, Rejection{
			Message: "drops version " + name + "; the API server will reject that on a cluster that ever stored it",
			Hint:    fmt.Sprintf("where the CRD's status.storedVersions has %s, first "+migrate, name),
		})
	}
	return rejections
}

func versionOf(crd *hydrated.Document, name string) any {
	for _, version := range manifest.List(crd.Body, "spec", "versions") {
		if manifest.String(version, "name") == name {
			return version
		}
	}
	return nil
}

// crdWithTransitionRules returns the CRD of an object, if the fleet deploys it and it has a rule that reads oldSelf.
func (c *Checker) crdWithTransitionRules(object *hydrated.File) *hydrated.Document {
	if _, builtin := kube.Builtin(object.Group, object.Kind); builtin || object.Level != hydrated.InAddon {
		return nil
	}
	for _, crd := range c.crdsWithTransitionRules(object.Owner.Cluster) {
		// A CRD's name ends in its group, which saves decoding the whole of the others.
		if matches, _ := path.Match("*."+object.Group, crd.Name); !matches {
			continue
		}
		whole := c.tip.Whole(crd)
		if object.Is(whole.Text("spec", "group"), whole.Text("spec", "names", "kind")) {
			return whole
		}
	}
	return nil
}

func (c *Checker) crdsWithTransitionRules(cluster string) []*hydrated.Document {
	crds, known := c.crds[cluster]
	if known {
		return crds
	}
	for crd := range c.tip.OfKind(cluster, "apiextensions.k8s.io", "CustomResourceDefinition") {
		if c.tip.Mentions(crd.Blob, "oldSelf") {
			crds = append(crds, crd.Document)
		}
	}
	c.crds[cluster] = crds
	return crds
}

// brokenTransitionRules runs a CRD's validation rules as the server does for an update.
func (c *Checker) brokenTransitionRules(change change) []Rejection {
	// Only the CRD's conversion could compare two versions.
	sameVersion := change.Before.Header.APIVersion == change.After.Header.APIVersion
	if change.definition == nil || !change.definition.IsCRD() || !sameVersion {
		return nil
	}
	schema := c.schemaOf(change.definition, path.Base(change.After.Header.APIVersion))
	if schema == nil {
		return nil
	}

	before := schema.defaulted(change.Before)
	after := schema.defaulted(change.After)
	// What fails even when nothing changes is a fault of the object, which validation reports.
	faults := schema.validate(after, after)
	var rejections []Rejection
	for _, broken := range schema.validate(after, before) {
		isFault := slices.ContainsFunc(faults, func(fault *field.Error) bool {
			return fault.Field == broken.Field && fault.Detail == broken.Detail
		})
		if !isFault {
			message := fmt.Sprintf("changes %s against its CRD's rule %q", fieldName(broken), broken.Detail)
			rejections = append(rejections, Rejection{Message: message + rejectedInPlace})
		}
	}
	return rejections
}

func fieldName(broken *field.Error) string {
	if broken.Field == "" || broken.Field == "<nil>" {
		return "the object"
	}
	return broken.Field
}

type schemaKey struct {
	crd     *hydrated.Document
	version string
}

// schema is one version of a CRD, with its validation rules compiled.
type schema struct {
	structure *structural.Structural
	rules     *cel.Validator
}

func (c *Checker) schemaOf(crd *hydrated.Document, version string) *schema {
	key := schemaKey{crd, version}
	if _, known := c.schemas[key]; !known {
		c.schemas[key] = compileSchema(manifest.Get(versionOf(crd, version), "schema", "openAPIV3Schema"))
	}
	return c.schemas[key]
}

// compileSchema returns nil for a schema that is malformed or has no rules.
func compileSchema(written any) *schema {
	var external apiextensionsv1.JSONSchemaProps
	text, err := json.Marshal(written)
	if err != nil || json.Unmarshal(text, &external) != nil {
		return nil
	}
	var internal apiextensions.JSONSchemaProps
	err = apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &internal, nil)
	if err != nil {
		return nil
	}

	// The server's algorithms may panic on a schema that is not structural.
	structure, err := structural.NewStructural(&internal)
	if err != nil || len(structural.ValidateStructural(nil, structure)) > 0 {
		return nil
	}
	rules := cel.NewValidator(structure, true, celconfig.PerCallLimit)
	if rules == nil {
		return nil
	}
	return &schema{structure, rules}
}

func (s *schema) defaulted(object *hydrated.Document) map[string]any {
	body := runtime.DeepCopyJSON(object.Body)
	defaulting.PruneNonNullableNullsWithoutDefaults(body, s.structure)
	defaulting.Default(body, s.structure)
	return body
}

func (s *schema) validate(object, old map[string]any) field.ErrorList {
	broken, _ := s.rules.Validate(context.Background(), nil, s.structure, object, old, celconfig.RuntimeCELCostBudget)
	return broken
}
