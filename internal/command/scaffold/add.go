package scaffold

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/command/scope"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/suggest"
)

// List returns the catalog as a table.
func List() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, addon := range catalog.Addons() {
		fmt.Fprintf(table, "%s\t%s\n", addon.Name, addon.Summary())
	}
	_ = table.Flush()
	return text.String()
}

// Added is what Add did.
type Added struct {
	Files []string
	// Advice is CUE that turns the addons on and gives them their rights.
	Advice string
	// Missing names the addons that they need and the fleet lacks.
	Missing []string
}

// Add copies addons into the fleet at or above dir: all of them, or none.
func Add(ctx context.Context, dir string, names []string) (Added, error) {
	var addons []catalog.Addon
	files := map[string]string{}
	for _, name := range names {
		addon, ok := catalog.Find(name)
		if !ok {
			hint := cmp.Or(nearName(name), "`garboard add` lists them")
			return Added{}, refusal.Errorf("the catalog has no addon named %q; %s", name, hint)
		}
		if files[addon.Path()] == "" {
			addons = append(addons, addon)
			files[addon.Path()] = addon.Source()
		}
	}
	outline, err := compiler.ReadOutline(ctx, dir)
	if err != nil {
		return Added{}, err
	}
	declared, err := compiler.Addons(dir)
	if err != nil {
		return Added{}, err
	}

	var added Added
	var advice []string
	for _, addon := range addons {
		if at, taken := declared[addon.Name]; taken {
			const format = "%s already has an addon named %s, so nothing was written"
			return Added{}, refusal.Errorf(format, at.File, addon.Name)
		}
		advice = append(advice, Advice(addon, exampleCluster(outline)))
		for _, needed := range addon.Needs {
			isPresent := declared[needed].File != "" || slices.Contains(names, needed)
			if !isPresent && !slices.Contains(added.Missing, needed) {
				added.Missing = append(added.Missing, needed)
			}
		}
	}
	added.Advice = strings.Join(advice, "\n")
	added.Files, err = create(outline.Root, files)
	return added, err
}

// nearName suggests a name that is near, or else those that contain the word.
func nearName(word string) string {
	if hint := suggest.Hint(word, catalog.Names()); hint != "" {
		return hint
	}
	var containing []string
	for _, name := range catalog.Names() {
		if word != "" && strings.Contains(name, word) {
			containing = append(containing, name)
		}
	}
	if len(containing) == 0 {
		return ""
	}
	return `did you mean "` + strings.Join(containing, `" or "`) + `"?`
}

func exampleCluster(outline compiler.Outline) string {
	if len(outline.Clusters) == 0 {
		return "mgmt"
	}
	return outline.Clusters[0].Hub
}

// Advice returns CUE that turns an addon on for a cluster, with the vars and rights that it needs.
// The rights go to a new project, since CUE cannot append to the lists of one that exists.
func Advice(addon catalog.Addon, cluster string) string {
	name := cuetext.Label(addon.Name)
	cluster = cuetext.Label(cluster)

	var text strings.Builder
	fmt.Fprintf(&text, "// %s is off. Turn it on for a cluster, or give it a selector in %s.\n",
		addon.Name, addon.Path())
	if len(addon.Needs) > 0 {
		fmt.Fprintf(&text, "// It needs %s on the same clusters.\n", strings.Join(addon.Needs, " and "))
	}
	fmt.Fprintf(&text, "clusters: %s: addons: %s: enabled: true\n\n", cluster, name)
	if len(addon.Vars) > 0 {
		text.WriteString("// The vars that it requires, with placeholders. Leave out those that the cluster has.\n")
		for _, each := range addon.Vars {
			fmt.Fprintf(&text, "clusters: %s: vars: %s\n", cluster, cuetext.Field(each.Name, each.Example))
		}
		text.WriteString("\n")
	}
	text.WriteString("// The rights that it needs, as a project of its own. Or add them to \"infra\", its default.\n")
	fmt.Fprintf(&text, "addons: %s: project: %s\n", name, cuetext.Value(addon.Name))
	fmt.Fprintf(&text, "projects: %s: %s\n", name, rights(addon).CUE())
	return text.String()
}

func rights(addon catalog.Addon) scope.Spec {
	spec := scope.Spec{SourceRepos: []string{addon.Repo}}
	for _, namespace := range addon.Namespaces {
		spec.Destinations = append(spec.Destinations, model.Destination{Server: "*", Namespace: namespace})
	}
	for _, groupKind := range addon.ClusterKinds {
		group, kind := path.Split(groupKind)
		entry := argo.GroupKind{Group: strings.TrimSuffix(group, "/"), Kind: kind}
		spec.ClusterResourceWhitelist = append(spec.ClusterResourceWhitelist, entry)
	}
	return spec
}
