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
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// importedReason is the reason of each ignore entry.
const importedReason = "so it was when imported; mend it, or say here why it is fine"

// drafter writes one draft of the fleet.
type drafter struct {
	copies
	// used holds the clusters that have an addon, and their hubs.
	used      []*cluster
	overrides map[*placement]*entry
	// clusterVars are by the key of a Helm value, and vars holds what each cluster states for them.
	clusterVars map[string]*clusterVar
	vars        map[*cluster][]leaf
	// helpers are the hidden fields that several addons or overrides use.
	helpers     []string
	helperNames map[string]bool
	written     map[string][]byte
}

// draft returns the files of the fleet as it is planned now.
func (c *conversion) draft() (map[string][]byte, error) {
	d := &drafter{
		copies:      c.planCopies(),
		used:        c.usedClusters(),
		overrides:   map[*placement]*entry{},
		vars:        map[*cluster][]leaf{},
		helperNames: map[string]bool{},
		written:     map[string][]byte{},
	}
	c.draftNotes = nil
	texts := d.texts()
	for name, text := range texts {
		formatted, err := cuetext.Format([]byte("package fleet\n\n" + text + "\n"))
		if err != nil {
			return nil, fmt.Errorf("%s cannot be written: %w", name, err)
		}
		d.written[name] = formatted
	}
	c.copied = map[string]string{}
	for _, name := range d.files {
		data, err := os.ReadFile(c.onDisk(name))
		if err != nil {
			return nil, fmt.Errorf("%s can no longer be read", name)
		}
		d.written[d.copiedPath(name)] = data
		c.copied[d.copiedPath(name)] = name
	}
	d.bringFilesInside()
	return d.written, nil
}

// note lists something about this draft for review.
func (d *drafter) note(format string, args ...any) {
	d.draftNotes = append(d.draftNotes, fmt.Sprintf(format, args...))
}

// texts returns the fleet's CUE, by file.
func (d *drafter) texts() map[string]string {
	d.clusterVars = d.findVars()
	var addons, overrides []*entry
	for _, each := range d.addons {
		addons = append(addons, d.addonEntry(each))
		for _, p := range each.placements {
			if d.overrides[p] != nil {
				overrides = append(overrides, d.overrides[p])
			}
		}
	}
	application := takeFleetApplication(addons)
	d.share(addons)
	d.share(overrides)

	texts := map[string]string{"fleet.cue": d.fleetText(application), projectsFile: d.projectsText()}
	for i, each := range d.addons {
		texts[each.file()] = addonText(each.name, addons[i])
	}
	for _, each := range d.used {
		texts[each.file()] = d.clusterText(each)
	}
	if len(d.helpers) > 0 {
		texts[sharedFile] = strings.Join(d.helpers, "\n\n")
	}
	return texts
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

func (d *drafter) fleetText(application map[string]any) string {
	var body block
	body.field("repo", d.fleetRepo())
	body.field("helmVersion", int64(d.original.Fleet.HelmVersion))
	if name := uniqueLabel("garboard", d.isTaken); name != "garboard" {
		body.field("name", name)
	}
	if namespace := d.argoNamespace(); namespace != argo.DefaultNamespace {
		body.field("argoNamespace", namespace)
	}
	if len(application) > 0 {
		body.field("application", application)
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
	if c.hub == nil && c.namespace != d.argoNamespace() {
		body.field("argoNamespace", c.namespace)
	}
	if names := d.applicationNamespaces(c); len(names) > 0 {
		body.field("applicationNamespaces", asList(names))
	}
	if vars := d.vars[c]; len(vars) > 0 {
		body.field("vars", fieldsOf(vars))
	}
	if files := d.crdsOf(c); len(files) > 0 {
		body.add("\n// From Applications that were not converted.")
		body.field("crds", asList(files))
	}
	if names := d.apisOf(c); len(names) > 0 {
		body.add("\n// Kinds that no addon provides, so the cluster must have them from elsewhere.")
		body.field("apis", asList(names))
	}
	body.add("")
	byName := func(a, b *addon) int { return cmp.Compare(a.name, b.name) }
	for _, each := range slices.SortedFunc(slices.Values(d.addons), byName) {
		if override := d.overrides[each.placementOn(c)]; override != nil {
			body.add("addons: " + overrideText(each.name, override))
		}
	}
	return "clusters: " + cuetext.Label(c.name) + ": " + strings.Replace(body.String(), "\n\n}", "\n}", 1)
}

func overrideText(name string, override *entry) string {
	fields := fieldsOf(override.leaves)
	unquoted := func(text string) string {
		if fields["params"] == nil {
			return text
		}
		return strings.Replace(text, `"params":`, "params:", 1)
	}
	switch {
	case len(override.helpers) == 0:
		return unquoted(style.Field(name, fields))
	case len(fields) == 0:
		return cuetext.Label(name) + ": " + strings.Join(override.helpers, " & ")
	default:
		return cuetext.Label(name) + ": " + override.unified() + unquoted(style.Value(fields))
	}
}
