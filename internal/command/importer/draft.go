package importer

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

const importedReason = "so it was when imported; mend it, or say here why it is fine"

// drafter writes one draft of the fleet.
type drafter struct {
	copies
	// used holds the clusters that have an addon, and their hubs.
	used      []*cluster
	overrides map[*placement]map[string]any
	written   map[string][]byte
}

// block is the lines of a CUE struct.
type block []string

func (b *block) add(line string) { *b = append(*b, line) }

func (b *block) field(name string, value any) { b.add(cuetext.Field(name, value)) }

func (b block) String() string { return "{\n" + strings.Join(b, "\n") + "\n}" }

// draft returns the files of the fleet as it is planned now.
func (c *conversion) draft() (map[string][]byte, error) {
	d := &drafter{
		copies:    c.planCopies(),
		used:      c.usedClusters(),
		overrides: map[*placement]map[string]any{},
		written:   map[string][]byte{},
	}
	// The addons come before the clusters, since writing them collects the clusters' overrides.
	texts := map[string]string{"fleet.cue": d.fleetText(), projectsFile: d.projectsText()}
	for _, each := range c.addons {
		texts[each.file()] = d.addonText(each)
	}
	for _, each := range d.used {
		texts[each.file()] = d.clusterText(each)
	}

	for name, text := range texts {
		formatted, err := cuetext.Format([]byte("package fleet\n\n" + text + "\n"))
		if err != nil {
			return nil, fmt.Errorf("%s cannot be written: %w", name, err)
		}
		d.written[name] = formatted
	}
	for _, name := range d.files {
		data, err := os.ReadFile(c.onDisk(name))
		if err != nil {
			return nil, fmt.Errorf("%s can no longer be read", name)
		}
		d.written[d.copiedPath(name)] = data
	}
	return d.written, nil
}

func (c *conversion) usedClusters() []*cluster {
	used := map[*cluster]bool{}
	for _, p := range c.active() {
		used[p.cluster] = true
		used[p.cluster.hub] = true
	}
	return slices.DeleteFunc(slices.Clone(c.clusters), func(each *cluster) bool { return !used[each] })
}

func (c *conversion) argoNamespace() string {
	return mostCommon(c.active(), func(p *placement) string { return cmp.Or(p.Namespace, "argocd") })
}

// fleetRepo returns the URL for fleet.repo, without any login.
func (c *conversion) fleetRepo() string {
	repo := cmp.Or(c.FleetRepo, c.original.Fleet.Repo, placeholderRepo)
	if parsed, err := url.Parse(repo); err == nil && strings.HasPrefix(parsed.Scheme, "http") {
		parsed.User = nil
		return parsed.String()
	}
	return repo
}

const placeholderRepo = "https://git.example.com/acme/fleet.git"

func (c *conversion) kubernetes() string {
	return cmp.Or(c.Kubernetes, kube.Version{}.OrNewest().Release())
}

func (d *drafter) fleetText() string {
	var body block
	body.field("repo", d.fleetRepo())
	body.field("helmVersion", int64(d.original.Fleet.HelmVersion))
	if name := uniqueLabel("garboard", d.isTaken); name != "garboard" {
		body.field("name", name)
	}
	if namespace := d.argoNamespace(); namespace != "argocd" {
		body.field("argoNamespace", namespace)
	}
	var entries []any
	for _, rule := range slices.Sorted(maps.Keys(d.ignoredRules)) {
		entries = append(entries, map[string]any{"rule": rule, "reason": importedReason})
	}
	if len(entries) > 0 {
		body.field("ignore", entries)
	}
	return "fleet: " + body.String()
}

// isTaken reports whether a fleet of this name would overwrite a project or Application of the original.
func (c *conversion) isTaken(name string) bool {
	hasName := func(application *model.Application) bool { return application.Name == name }
	return c.isProject(name) || slices.ContainsFunc(c.original.Applications, hasName)
}

// apisOf returns the kinds that some clusters must have from elsewhere, sorted.
func (c *conversion) apisOf(clusters ...*cluster) (apis []string) {
	for _, p := range c.active() {
		if slices.Contains(clusters, p.cluster) {
			apis = append(apis, p.apis...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(apis)))
}

func (d *drafter) clusterText(c *cluster) string {
	var body block
	body.field("kubernetes", d.kubernetes())
	if c.hub != nil {
		body.field("hub", c.hub.name)
	}
	if c.hub != nil && c.address.Server != "" {
		body.field("server", c.address.Server)
	}
	if labels, _ := manifest.Plain(c.labels); len(labels) > 0 {
		body.field("labels", labels)
	}
	if names := d.apisOf(c); len(names) > 0 {
		var apis []any
		for _, api := range names {
			apis = append(apis, api)
		}
		body.add("\n// Kinds that no addon provides, so the cluster must have them from elsewhere.")
		body.field("apis", apis)
	}
	body.add("")
	byName := func(a, b *addon) int { return cmp.Compare(a.name, b.name) }
	for _, each := range slices.SortedFunc(slices.Values(d.addons), byName) {
		if override := d.overrides[each.placementOn(c)]; len(override) > 0 {
			body.add("addons: " + cuetext.Field(each.name, override))
		}
	}
	return "clusters: " + cuetext.Label(c.name) + ": " + strings.Replace(body.String(), "\n\n}", "\n}", 1)
}
