package handwritten

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

const chartFile = "Chart.yaml"

func isKustomization(base string) bool {
	return base == "kustomization.yaml" || base == "kustomization.yml" || base == "Kustomization"
}

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}

// survey knows which files are parts of a chart or kustomization, and so no manifests by themselves.
type survey struct {
	space *workspace.Space
	// kustomizations holds the files and folders that the one in a folder names.
	kustomizations map[string][]string
	// bases holds those of them that are resources, not patches or components.
	bases map[string][]string
	// charts has every folder that was looked at, and says if it is a chart.
	charts     map[string]bool
	components []string
}

// lookAround takes in a folder and those above it, up to top.
func (s *survey) lookAround(folder, top string) {
	for _, seen := s.charts[folder]; !seen; _, seen = s.charts[folder] {
		s.charts[folder] = location{s.space, folder}.join(chartFile).exists()
		s.readKustomization(folder)
		if above := path.Join(folder, ".."); folder != top && (location{s.space, above}).exists() {
			folder = above
		}
	}
}

// kustomizationIn returns the kustomization file of a folder, or "".
func (s *survey) kustomizationIn(folder string) string {
	entries, _ := s.space.ReadDir(folder)
	for _, each := range entries {
		if isKustomization(each.Name()) {
			return path.Join(folder, each.Name())
		}
	}
	return ""
}

func (s *survey) readKustomization(folder string) {
	file := s.kustomizationIn(folder)
	if _, known := s.kustomizations[folder]; known || file == "" {
		return
	}
	s.kustomizations[folder] = nil
	data, _ := s.space.ReadFile(file)
	body, _ := manifest.Decode(manifest.Document{Text: manifest.Text(data), Line: 1}) // the build reports a fault
	if manifest.String(body, "kind") == "Component" {
		s.components = append(s.components, folder)
	}
	var named []string
	// Paths stand in some twenty fields, and nothing else in the file is likely to name one.
	manifest.EachLeaf(body, nil, func(at model.Path, value any) {
		text := manifest.String(value)
		text = text[strings.Index(text, "=")+1:]
		isBase := len(at) > 0 && slices.Contains([]string{"resources", "bases", "components"}, at[0])
		if name := path.Join(folder, text); name != folder && (isBase || isManifestName(text)) && (location{s.space, name}).exists() {
			named = append(named, name)
			if isBase && at[0] != "components" {
				s.bases[folder] = append(s.bases[folder], name)
			}
			s.readKustomization(name)
		}
	})
	s.kustomizations[folder] = named
}

// chartOf returns the outermost chart that a file is part of, or "".
func (s *survey) chartOf(file string) (chart string) {
	for folder, inside := path.Dir(file), path.Base(file); inside != ".." && inside != "."; folder, inside = path.Join(folder, ".."), path.Base(folder) {
		isPart := slices.Contains([]string{"templates", "charts", "crds", "ci", chartFile}, inside) || strings.HasPrefix(inside, "values")
		if s.charts[folder] && isPart {
			chart = folder
		}
	}
	return chart
}

// entries returns what to read for some files: the files themselves, or what they are part of.
func (s *survey) entries(files []string) []*entry {
	parts := map[string]bool{}
	for _, named := range s.kustomizations {
		for _, name := range named {
			parts[name] = true
		}
	}
	var entries []*entry
	wanted, charts := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		wanted[file] = true
		if chart := s.chartOf(file); chart != "" {
			charts[chart] = true
		} else if isKustomization(path.Base(file)) {
			wanted[path.Dir(file)] = true
		} else if !parts[file] {
			entries = append(entries, &entry{name: file, tool: model.Directory})
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(s.kustomizations)) {
		reach := s.reach(folder, nil)
		if !parts[folder] && !slices.Contains(s.components, folder) && slices.ContainsFunc(reach, func(name string) bool { return wanted[name] }) && slices.ContainsFunc(reach, s.mentionsArgo) {
			entries = append(entries, &entry{name: folder, tool: model.Kustomize})
		}
	}
	for chart := range charts {
		found := s.mentionsArgo(path.Join(chart, chartFile))
		_ = s.space.Walk(path.Join(chart, "templates"), func(name string, _ bool) error {
			found = found || s.mentionsArgo(name)
			return nil
		})
		if found {
			entries = append(entries, &entry{name: chart, tool: model.Helm})
		}
	}
	return entries
}

// wholeParts returns the resources and bases of a kustomization, if it changes no Argo CD object in them.
func (s *survey) wholeParts(folder string) (parts []*entry) {
	patches := append(slices.DeleteFunc(slices.Clone(s.kustomizations[folder]), func(name string) bool { return slices.Contains(s.bases[folder], name) }), s.kustomizationIn(folder))
	for _, patch := range patches {
		for _, name := range s.reach(patch, nil) {
			if data, _ := s.space.ReadFile(name); argoTarget.Match(data) {
				return nil
			}
		}
	}
	for _, name := range s.bases[folder] {
		if _, isFolder := s.kustomizations[name]; !isFolder {
			parts = append(parts, &entry{name: name, tool: model.Directory})
		} else if slices.ContainsFunc(s.reach(name, nil), s.mentionsArgo) {
			parts = append(parts, &entry{name: name, tool: model.Kustomize})
		}
	}
	return parts
}

var argoTarget = regexp.MustCompile(`kind"?:\s*["']?App(lication|Project)`)

// reach adds to found a file or folder, and all that it names in turn.
func (s *survey) reach(name string, found []string) []string {
	if slices.Contains(found, name) {
		return found
	}
	found = append(found, name)
	for _, named := range s.kustomizations[name] {
		found = s.reach(named, found)
	}
	return found
}

func (s *survey) mentionsArgo(file string) bool {
	data, _ := s.space.ReadFile(file)
	text := manifest.Text(data)
	return ofInterest.Match(text) && ofArgo.Match(text)
}
