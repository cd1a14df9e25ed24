package image

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/substring"
)

// Form says how much of a reference an object holds in one place.
type Form int

const (
	// Whole is pulled as it is written, so a digest may be appended.
	Whole Form = iota
	// Partial has its tag in another field, or may get one from the program that reads it.
	Partial
	// Prefix is a registry, or a path in one, to which a program appends the names of images.
	Prefix
)

// Use is an image as an object names it.
type Use struct {
	Text string
	Form Form
}

// Change returns the text that replaces a use. It must keep the tag.
type Change func(Use) string

// Uses returns the images that an object names, each once.
func Uses(object *model.Object) []Use {
	if !MayName(object) {
		return nil
	}
	var uses []Use
	Replace(object, object.Body(), func(use Use) string {
		if !slices.Contains(uses, use) {
			uses = append(uses, use)
		}
		return use.Text
	})
	return uses
}

// MayName reports whether objects of this one's kind are searched for images. It does not decode the object.
func MayName(object *model.Object) bool {
	switch object.Group() {
	case "":
		return slices.Contains([]string{"Pod", "PodTemplate", "ReplicationController", "ConfigMap"}, object.Kind)
	case "argoproj.io":
		// The images of an Application are patterns, which must go on matching its source.
		return !slices.Contains([]string{"Application", "ApplicationSet", "AppProject"}, object.Kind)
	case "apiextensions.k8s.io", "rbac.authorization.k8s.io", "admissionregistration.k8s.io":
		return false
	}
	return true
}

// Replace changes the images in body, which is that of object or a copy. It writes only what differs.
func Replace(object *model.Object, body map[string]any, change Change) {
	if !MayName(object) {
		return
	}
	f := finder{change: change, describesMachines: describesMachines(object.Group())}
	if object.Kind == "ConfigMap" && object.Group() == "" {
		data := manifest.Map(body, "data")
		for _, key := range manifest.Keys(data) {
			editText(data, key, func(text string) string { return f.file(key, text) })
		}
		return
	}
	f.fields("", body)
}

// describesMachines reports whether "image" is rather a disk than a container in an API group.
func describesMachines(group string) bool {
	suffixes := []string{"crossplane.io", "upbound.io", "cnrm.cloud.google.com", "cluster.x-k8s.io", "azure.com"}
	return substring.HasAnySuffix(group, suffixes...)
}

// finder walks one object.
type finder struct {
	change            Change
	describesMachines bool
}

// injected marks a container whose image Istio's injector fills in.
const injected = "auto"

// fields visits a map that stands under the key parent, or in a list there.
func (f finder) fields(parent string, fields map[string]any) {
	joined := f.splitImage(parent, fields)
	for _, key := range manifest.Keys(fields) {
		if slices.Contains(joined, key) || describesOnly(key) {
			continue
		}
		switch value := fields[key].(type) {
		case map[string]any:
			f.fields(key, value)
		case []any:
			f.list(key, value)
		case string:
			editText(fields, key, func(text string) string { return f.field(parent, fields, key, text) })
		}
	}
}

// describesOnly reports whether a field holds labels or prose, which make nothing pull an image.
func describesOnly(key string) bool {
	key = strings.ToLower(key)
	return strings.HasSuffix(key, "selector") || strings.HasSuffix(key, "labels") ||
		slices.Contains([]string{"metadata", "annotations", "status", "description", "message"}, key)
}

func (f finder) list(key string, items []any) {
	isArguments := key == "command" || strings.HasSuffix(strings.ToLower(key), "args")
	label := key
	for i, item := range items {
		switch item := item.(type) {
		case map[string]any:
			f.fields(key, item)
		case []any:
			f.list(key, item)
		case string:
			if changed := f.setting(label, item); changed != item {
				items[i] = changed
			}
			label = key
			if isArguments && strings.HasPrefix(item, "-") && !strings.Contains(item, "=") {
				label = item
			}
		}
	}
}

func (f finder) field(parent string, fields map[string]any, key, text string) string {
	isContainer := strings.HasSuffix(strings.ToLower(parent), "containers") || parent == "container"
	isVolume := parent == "image" && key == "reference"
	_, isReference := Parse(text)
	switch {
	case key == "image" && text == injected:
		return text
	case isReference && (isContainer && key == "image" || isVolume):
		return f.change(Use{text, Whole})
	case key == "value":
		return f.setting(manifest.String(fields, "name"), text)
	case f.describesMachines && !hasRegistry(text):
		return text
	case isReference && key == "image" && !isPicture(text):
		return f.withTag(text, tagIn(fields))
	case key == "name" && parent == "image":
		return f.setting(parent, text)
	}
	return f.setting(key, text)
}

// withTag changes an image whose tag, if it has none of its own, is in another field.
func (f finder) withTag(text, tag string) string {
	reference, _ := Parse(text)
	if reference.version() != "" {
		return f.change(Use{text, Whole})
	}
	if tag != "" {
		tag = ":" + tag
	}
	return strings.TrimSuffix(f.change(Use{text + tag, Partial}), tag)
}

func tagIn(fields map[string]any) string {
	for _, key := range []string{"tag", "imageTag", "version"} {
		if tag := manifest.String(fields, key); tagPattern.MatchString(tag) {
			return tag
		}
	}
	return ""
}

// splitImage changes an image whose name is spread over the fields of a map, and returns their keys.
func (f finder) splitImage(parent string, fields map[string]any) []string {
	nameKey := "image"
	if strengthOf(parent) == namesImage && manifest.String(fields, nameKey) == "" {
		nameKey = firstSet(fields, "repository", "name")
	}
	name := manifest.String(fields, nameKey)
	if _, ok := Parse(name); !ok || f.describesMachines {
		return nil
	}
	prefixKey := firstSet(fields, "registry", "imageRegistry", "hub", "repository")
	if prefixKey == "repository" && nameKey == "image" && !holdsImages(manifest.String(fields, prefixKey)) {
		return nil
	}
	if prefixKey == "" || prefixKey == nameKey || hasRegistry(name) {
		if nameKey != "repository" {
			return nil
		}
		editText(fields, nameKey, func(text string) string { return f.withTag(text, tagIn(fields)) })
		return []string{nameKey}
	}

	whole := strings.TrimSuffix(manifest.String(fields, prefixKey), "/") + "/" + name
	if _, ok := Parse(whole); !ok {
		return nil
	}
	if changed := f.withTag(whole, tagIn(fields)); changed != whole {
		prefix, keepsName := strings.CutSuffix(changed, "/"+name)
		if !keepsName {
			prefix, name, _ = strings.Cut(changed, "/")
		}
		fields[prefixKey] = prefix
		fields[nameKey] = name
	}
	return []string{prefixKey, nameKey}
}

// holdsImages tells a registry or an organisation from the owner/name of a git repository, such as a CI runner's.
func holdsImages(repository string) bool {
	first, _, hasPath := strings.Cut(strings.TrimSuffix(repository, "/"), "/")
	return (isHost(first) || !hasPath) && !slices.Contains(gitHosts, first)
}

func firstSet(fields map[string]any, keys ...string) string {
	for _, key := range keys {
		if manifest.String(fields, key) != "" {
			return key
		}
	}
	return ""
}

// editText writes only a change, as a body that is merely searched is shared.
func editText(fields map[string]any, key string, edit func(string) string) {
	if text, isText := fields[key].(string); isText {
		if changed := edit(text); changed != text {
			fields[key] = changed
		}
	}
}
