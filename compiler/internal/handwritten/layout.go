package handwritten

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
)

const chartFile = "Chart.yaml"

func isKustomization(base string) bool {
	return base == "kustomization.yaml" || base == "kustomization.yml" || base == "Kustomization"
}

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}

// layout knows which files are parts of a chart or kustomization, and so no manifests by themselves.
type layout struct {
	space *workspace.Space
	// kustomizations holds the files and folders that the one in a folder names.
	kustomizations map[string][]string
	// bases holds those of them that are resources, not patches or components.
	bases map[string][]string
	// commented holds, for each file or folder that a kustomization has commented out, the folder of that.
	commented map[string]string
	// charts has every folder that was looked at, and says if it is a chart.
	charts map[string]bool
	// inflated holds the charts of Applications that a kustomization renders.
	inflated   map[string]bool
	components []string
	// argoReleases are the versions of Argo CD whose manifests the kustomizations name.
	argoReleases []argo.Version
	// argoCharts are the folders whose chart is Argo CD's, or depends on it.
	argoCharts []string
	mentions   memo.Map[string, bool]
}

// scanUpward records the charts and kustomizations in a folder and those above it, up to top.
func (l *layout) scanUpward(folder, top string) {
	for {
		if _, seen := l.charts[folder]; seen {
			return
		}
		l.charts[folder] = location{l.space, folder}.join(chartFile).exists()
		l.readKustomization(folder)
		if above := path.Join(folder, ".."); folder != top && (location{l.space, above}).exists() {
			folder = above
		}
	}
}

// kustomizationIn returns the kustomization file of a folder, or "".
func (l *layout) kustomizationIn(folder string) string {
	entries, _ := l.space.ReadDir(folder)
	for _, each := range entries {
		if isKustomization(each.Name()) {
			return path.Join(folder, each.Name())
		}
	}
	return ""
}

func (l *layout) readKustomization(folder string) {
	if l.hasKustomization(folder) {
		return
	}
	file := l.kustomizationIn(folder)
	if file == "" {
		return
	}
	l.kustomizations[folder] = nil
	data, _ := l.space.ReadFile(file)
	body, _ := manifest.Decode(manifest.Document{Text: manifest.Text(data), Line: 1}) // the build reports a fault
	if manifest.String(body, "kind") == "Component" {
		l.components = append(l.components, folder)
	}
	for _, match := range commentedEntry.FindAllSubmatch(manifest.Text(data), -1) {
		if name := path.Join(folder, string(match[1])); name != folder && !dirs.Below(folder, name) {
			l.commented[name] = cmp.Or(l.commented[name], folder)
		}
	}
	var named []string
	// Some twenty fields can hold a path, so take any string that names an existing file.
	manifest.EachLeaf(body, nil, func(at model.Path, value any) {
		text := manifest.String(value)
		if release := namedRelease(text); release.IsKnown() {
			l.argoReleases = append(l.argoReleases, release)
		}
		text = text[strings.Index(text, "=")+1:]
		isBase := len(at) > 0 && slices.Contains([]string{"resources", "bases", "components"}, at[0])
		name := path.Join(folder, text)
		if name != folder && (isBase || isManifestName(text)) && (location{l.space, name}).exists() {
			named = append(named, name)
			if isBase && at[0] != "components" {
				l.bases[folder] = append(l.bases[folder], name)
			}
			l.readKustomization(name)
		}
	})
	l.kustomizations[folder] = append(named, l.chartsInflatedBy(folder, body)...)
}

// chartsInflatedBy returns the local charts of Applications among a kustomization's helmCharts.
// The kustomization has their values, so they are no roots by themselves.
func (l *layout) chartsInflatedBy(folder string, kustomization any) (charts []string) {
	home := cmp.Or(manifest.String(kustomization, "helmGlobals", "chartHome"), "charts")
	for _, entry := range manifest.List(kustomization, "helmCharts") {
		chart := path.Join(folder, home, manifest.String(entry, "name"))
		if manifest.String(entry, "repo") == "" && l.anyTemplate(chart, l.listsApplications) {
			l.inflated[chart] = true
			charts = append(charts, chart)
		}
	}
	return charts
}

// anyTemplate reports whether a test holds for one of a chart's templates.
func (l *layout) anyTemplate(chart string, test func(file string) bool) (found bool) {
	_ = l.space.Walk(path.Join(chart, "templates"), func(name string, _ bool) error {
		found = found || test(name)
		return nil
	})
	return found
}

// chartOf returns the outermost chart that a file is part of, or "".
func (l *layout) chartOf(file string) (chart string) {
	chartParts := []string{"templates", "charts", "crds", "ci", chartFile}
	folder := path.Dir(file)
	inside := path.Base(file)
	for inside != ".." && inside != "." {
		isPart := slices.Contains(chartParts, inside) || strings.HasPrefix(inside, "values")
		if l.charts[folder] && isPart {
			chart = folder
		}
		inside = path.Base(folder)
		folder = path.Join(folder, "..")
	}
	return chart
}

// entries returns what to read for some files: the files themselves, or what they are part of.
func (l *layout) entries(files []string) []*entry {
	parts := map[string]bool{}
	for _, named := range l.kustomizations {
		for _, name := range named {
			parts[name] = true
		}
	}
	var entries []*entry
	wanted := map[string]bool{}
	charts := map[string]bool{}
	for _, file := range files {
		wanted[file] = true
		switch chart := l.chartOf(file); {
		case l.inflated[chart]:
			wanted[chart] = true
		case chart != "":
			charts[chart] = true
		case isKustomization(path.Base(file)):
			wanted[path.Dir(file)] = true
		case !parts[file]:
			entries = append(entries, &entry{name: file, tool: model.Directory})
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(l.kustomizations)) {
		if parts[folder] {
			continue
		}
		included := l.withIncludes(folder, nil)
		isWanted := slices.ContainsFunc(included, func(name string) bool { return wanted[name] })
		switch {
		case !isWanted || !slices.ContainsFunc(included, l.mentionsArgo):
		case slices.Contains(l.components, folder):
			// It cannot be built by itself, and may be for another repository to include.
			entries = append(entries, l.unpatchedBases(folder)...)
		default:
			entries = append(entries, &entry{name: folder, tool: model.Kustomize})
		}
	}
	for chart := range charts {
		if data, _ := l.space.ReadFile(path.Join(chart, chartFile)); namesArgoChart.Match(data) {
			l.argoCharts = append(l.argoCharts, chart)
		}
		if l.mentionsArgo(path.Join(chart, chartFile)) || l.anyTemplate(chart, l.mentionsArgo) {
			entries = append(entries, &entry{name: chart, tool: model.Helm})
		}
	}
	return entries
}

// unpatchedBases returns the resources and bases of a kustomization, if it changes no Argo CD object in them.
func (l *layout) unpatchedBases(folder string) (parts []*entry) {
	isBase := func(name string) bool { return slices.Contains(l.bases[folder], name) }
	patches := slices.DeleteFunc(slices.Clone(l.kustomizations[folder]), isBase)
	patches = append(patches, l.kustomizationIn(folder))
	for _, patch := range patches {
		for _, name := range l.withIncludes(patch, nil) {
			if data, _ := l.space.ReadFile(name); argoTarget.Match(data) {
				return nil
			}
		}
	}
	for _, name := range l.bases[folder] {
		if _, isFolder := l.kustomizations[name]; !isFolder {
			parts = append(parts, &entry{name: name, tool: model.Directory})
		} else if slices.ContainsFunc(l.withIncludes(name, nil), l.mentionsArgo) {
			parts = append(parts, &entry{name: name, tool: model.Kustomize})
		}
	}
	return parts
}

var argoTarget = regexp.MustCompile(`kind"?:\s*["']?App(lication|Project)`)

// withIncludes adds to found a file or folder, and all that it names in turn.
func (l *layout) withIncludes(name string, found []string) []string {
	if slices.Contains(found, name) {
		return found
	}
	found = append(found, name)
	for _, named := range l.kustomizations[name] {
		found = l.withIncludes(named, found)
	}
	return found
}

func (l *layout) mentionsArgo(file string) bool {
	// Many overlays share one base.
	return l.inflated[file] || l.mentions.Get(file, func() bool {
		if l.hasKustomization(file) {
			// Its patches, or a chart that it names, may be the only sign of Applications that come from elsewhere.
			file = l.kustomizationIn(file)
		}
		data, _ := l.space.ReadFile(file)
		text := manifest.Text(data)
		return mayHoldArgo.Match(text) && mayHoldChecked.Match(text)
	})
}

func (l *layout) hasKustomization(folder string) bool {
	_, found := l.kustomizations[folder]
	return found
}

// supersededBy returns the kustomizations whose resources are all among some files that are deployed as they are.
func (l *layout) supersededBy(files []string) (folders []string) {
	isDeployed := map[string]bool{}
	for _, file := range files {
		isDeployed[file] = true
	}
	isLeft := func(name string) bool { return !isDeployed[name] }
	seen := map[string]bool{}
	for _, file := range files {
		folder := path.Dir(file)
		if !seen[folder] && len(l.bases[folder]) > 0 && !slices.ContainsFunc(l.bases[folder], isLeft) {
			folders = append(folders, folder)
		}
		seen[folder] = true
	}
	return folders
}

// isBase reports whether a kustomization names a folder as a base.
func (l *layout) isBase(folder string) bool {
	for _, bases := range l.bases {
		if slices.Contains(bases, folder) {
			return true
		}
	}
	return false
}

// listsApplications reports whether a kustomization takes in an Application or ApplicationSet.
func (l *layout) listsApplications(folder string) bool {
	return slices.ContainsFunc(l.withIncludes(folder, nil), func(name string) bool {
		data, _ := l.space.ReadFile(name)
		return applicationKind.Match(manifest.Text(data))
	})
}

// hasCommentedOutBeside reports whether a kustomization has commented out an Application in the folder of a file.
func (l *layout) hasCommentedOutBeside(folder, file string) bool {
	for name, by := range l.commented {
		if by == folder && path.Dir(name) == path.Dir(file) && isManifestName(name) && l.listsApplications(name) {
			return true
		}
	}
	return false
}

var applicationKind = regexp.MustCompile(`(?m)^(?:\s*"kind"|kind)\s*:\s*["']?Application(Set)?\b`)

var commentedEntry = regexp.MustCompile(`(?m)^[ \t]*#[# \t]*-[ \t]*(?:path: *)?["']?([^\s"']+)`)

// isLikeListed reports whether the kustomization above a folder lists others beside it, and the folder is no overlay.
func (l *layout) isLikeListed(folder string) bool {
	isBeside := func(base string) bool { return l.hasKustomization(base) && path.Dir(base) == path.Dir(folder) }
	isOutside := func(base string) bool { return !dirs.Below(base, folder) }
	return slices.ContainsFunc(l.bases[path.Dir(folder)], isBeside) && !slices.ContainsFunc(l.bases[folder], isOutside)
}
