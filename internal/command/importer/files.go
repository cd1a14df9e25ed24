package importer

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// filesOf returns the files that a local source needs. Only those that were
// read to render it count, so none is from outside its repository.
func (c *conversion) filesOf(source model.Source, components []string) []string {
	if source.Tool == model.Directory {
		return source.Files
	}
	found := map[string]bool{}
	c.collect(source.Path, source.Tool == model.Helm, found)
	for _, component := range components {
		c.collect(path.Join(source.Path, component), false, found)
	}
	return slices.Sorted(maps.Keys(found))
}

// collect adds a file, or a kustomization or chart with all that it names.
func (c *conversion) collect(name string, isChart bool, found map[string]bool) {
	add := func(file string) (added bool) {
		if !found[file] && c.wasRead(file) {
			found[file], added = true, true
		}
		return added
	}
	add(name)
	for _, base := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		if file := path.Join(name, base); !isChart && add(file) {
			body := c.decode(file)
			manifest.EachLeaf(body, nil, func(_ model.Path, leaf any) {
				text := manifest.String(leaf)
				c.collect(path.Join(name, text[strings.Index(text, "=")+1:]), false, found)
			})
			for _, chart := range manifest.List(body, "helmCharts") {
				home := manifest.String(body, "helmGlobals", "chartHome")
				if home == "" {
					home = "charts"
				}
				c.collect(path.Join(name, home, manifest.String(chart, "name")), true, found)
			}
		}
	}
	if file := path.Join(name, "Chart.yaml"); isChart && add(file) {
		for _, input := range c.original.Inputs {
			// Other values files hold what has gone into the addon.
			if inside, ok := below(name, input); ok && (strings.Contains(inside, "/") || !isSideValues(inside)) {
				add(input)
			}
		}
		for _, dependency := range manifest.List(c.decode(file), "dependencies") {
			if folder, local := strings.CutPrefix(manifest.String(dependency, "repository"), "file://"); local {
				c.collect(path.Join(name, folder), true, found)
			}
		}
	}
}

// wasRead reports whether a file is among the original's inputs. Those include what
// was only looked for, so a link counts only if it ends in a folder that was searched.
func (c *conversion) wasRead(name string) bool {
	if !c.inputs[name] {
		return false
	}
	target, err := filepath.EvalSymlinks(c.onDisk(name))
	if info, failed := os.Stat(target); err != nil || failed != nil || !info.Mode().IsRegular() {
		return false
	}
	folder, err := filepath.Rel(c.original.Root, filepath.Dir(target))
	return target == c.onDisk(name) || err == nil && c.inputs[filepath.ToSlash(folder)+"/"]
}

func isSideValues(base string) bool {
	return strings.HasPrefix(base, ".argocd-source") || strings.Contains(base, "values") && base != "values.yaml" && (path.Ext(base) == ".yaml" || path.Ext(base) == ".yml")
}

func below(folder, name string) (string, bool) {
	if folder == "." {
		return name, !strings.HasPrefix(name, "../")
	}
	return strings.CutPrefix(name, folder+"/")
}

func (c *conversion) onDisk(name string) string {
	return filepath.Join(c.original.Root, filepath.FromSlash(name))
}

func (c *conversion) decode(name string) any {
	data, _ := os.ReadFile(c.onDisk(name)) // it has just been rendered
	value, _ := manifest.Decode(manifest.Document{Text: manifest.Text(data), Line: 1})
	return value
}

// copies is the files that come along. They keep their places relative to each other, so that their references hold.
type copies struct {
	*conversion
	top   string
	files []string
}

const copiesFolder = "sources"

func (c *conversion) planCopies() copies {
	plan := copies{conversion: c}
	for _, p := range c.active() {
		plan.files = append(plan.files, p.files...)
		names := slices.Clone(p.files)
		for _, source := range p.Sources {
			if source.URL == "" {
				names = append(names, source.Path)
			}
		}
		for _, name := range names {
			if plan.top == "" {
				plan.top = filepath.Dir(c.onDisk(name))
			}
			for !strings.HasPrefix(c.onDisk(name), plan.top+string(filepath.Separator)) && plan.top != filepath.Dir(plan.top) {
				plan.top = filepath.Dir(plan.top)
			}
		}
	}
	slices.Sort(plan.files)
	plan.files = slices.Compact(plan.files)
	return plan
}

// place returns where a file or folder of the original goes in the fleet.
func (c copies) place(name string) string {
	inside, _ := filepath.Rel(c.top, c.onDisk(name)) // top holds it
	return path.Join(copiesFolder, filepath.ToSlash(inside))
}
