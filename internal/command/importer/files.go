package importer

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/manifest"
)

// filesOf returns the files that a local source needs. Only those that were
// read to render it count, so none is from outside its repository.
func (c *conversion) filesOf(source model.Source, edited []string) []string {
	if source.Tool == model.Directory {
		return source.Files
	}
	found := map[string]bool{}
	c.collect(source.Path, source.Tool == model.Helm, found)
	if source.Tool == model.Kustomize {
		c.collectNamed(source.Path, asList(edited), found)
	}
	return slices.Sorted(maps.Keys(found))
}

// collect adds a file, or a kustomization or chart with all that it names.
func (c *conversion) collect(name string, isChart bool, found map[string]bool) {
	c.addFile(name, found)
	if isChart {
		if c.addFile(path.Join(name, "Chart.yaml"), found) {
			c.collectChart(name, found)
		}
		return
	}
	for _, base := range kustomizationFiles {
		if file := path.Join(name, base); c.addFile(file, found) {
			c.collectKustomization(file, found)
		}
	}
}

// addFile adds a file if it was read, and reports whether it is new.
func (c *conversion) addFile(name string, found map[string]bool) bool {
	if found[name] || !c.wasRead(name) {
		return false
	}
	found[name] = true
	return true
}

func (c *conversion) collectKustomization(file string, found map[string]bool) {
	folder := path.Dir(file)
	body := c.decode(file)

	c.collectPlugins(folder, body, found)
	c.collectNamed(folder, body, found)

	chartHome := cmp.Or(manifest.String(body, "helmGlobals", "chartHome"), "charts")
	for _, chart := range manifest.List(body, "helmCharts") {
		name := manifest.String(chart, "name")
		c.collect(path.Join(folder, chartHome, name), true, found)
		// kustomize unpacks a published chart here, and uses what it finds.
		c.collect(path.Join(folder, chartHome, name+"-"+manifest.String(chart, "version"), name), true, found)
	}
}

func (c *conversion) collectPlugins(folder string, kustomization any, found map[string]bool) {
	for _, field := range []string{"generators", "transformers", "validators"} {
		for _, entry := range manifest.Strings(kustomization, field) {
			c.collectPlugin(folder, entry, found)
		}
	}
}

// collectPlugin adds the files that a built-in plugin's configuration names. That may be inline, a file or a base.
func (c *conversion) collectPlugin(folder, entry string, found map[string]bool) {
	files := map[string]bool{}
	c.collect(path.Join(folder, entry), false, files)
	documents := manifest.Split([]byte(entry))
	for name := range files {
		documents = append(documents, manifest.Split(c.textOf(name))...)
	}
	for _, document := range documents {
		if config, _ := manifest.Decode(document); manifest.String(config, "apiVersion") == "builtin" {
			c.collectNamed(folder, config, found)
		}
	}
}

// collectNamed tries every string as a path, since only files that were read are added.
func (c *conversion) collectNamed(folder string, body any, found map[string]bool) {
	manifest.EachLeaf(body, nil, func(_ model.Path, leaf any) {
		c.collect(path.Join(folder, pathIn(manifest.String(leaf))), false, found)
	})
}

// pathIn returns the path of a generator's key=path, and any other text whole.
func pathIn(text string) string { return text[strings.Index(text, "=")+1:] }

func (c *conversion) collectChart(folder string, found map[string]bool) {
	for _, input := range c.original.Inputs {
		if inside := dirs.Trim(input, folder); dirs.Below(input, folder) && !isExtraValues(inside) {
			c.addFile(input, found)
		}
	}
	for _, dependency := range manifest.List(c.decode(path.Join(folder, "Chart.yaml")), "dependencies") {
		if subchart, isLocal := strings.CutPrefix(manifest.String(dependency, "repository"), "file://"); isLocal {
			c.collect(path.Join(folder, subchart), true, found)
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
	if err != nil {
		return false
	}
	if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() {
		return false
	}
	folder, err := filepath.Rel(c.original.Root, filepath.Dir(target))
	return target == c.onDisk(name) || err == nil && c.inputs[filepath.ToSlash(folder)+"/"]
}

// isExtraValues reports whether a file of a chart holds values, and so is copied only if an Application names it.
func isExtraValues(name string) bool {
	if strings.Contains(name, "/") || name == "values.yaml" {
		return false
	}
	isYAML := path.Ext(name) == ".yaml" || path.Ext(name) == ".yml"
	return strings.HasPrefix(name, ".argocd-source") || isYAML && strings.Contains(name, "values")
}

func (c *conversion) onDisk(name string) string {
	return filepath.Join(c.original.Root, filepath.FromSlash(name))
}

// textOf returns one of the original's files. Lint has just read it, and a failure shows when it is copied.
func (c *conversion) textOf(name string) []byte {
	data, _ := os.ReadFile(c.onDisk(name))
	return manifest.Text(data)
}

func (c *conversion) decode(name string) any {
	value, _ := manifest.Decode(manifest.Document{Text: c.textOf(name), Line: 1})
	return value
}

// copies is the files that are copied into the fleet. They keep their relative places, so that their references hold.
type copies struct {
	*conversion
	// top is the nearest folder on disk that holds them all.
	top   string
	files []string
}

const copiesFolder = "sources"

func (r *recipe) copiedFiles() []string { return slices.Concat(r.files, r.copiedValuesFiles()) }

func (c *conversion) planCopies() copies {
	plan := copies{conversion: c}
	for _, p := range c.active() {
		names := p.copiedFiles()
		plan.files = append(plan.files, names...)
		for _, source := range p.Sources {
			if source.URL == "" {
				names = append(names, source.Path)
			}
		}
		for _, name := range names {
			plan.top = commonFolder(plan.top, c.onDisk(name))
		}
	}
	slices.Sort(plan.files)
	plan.files = slices.Compact(plan.files)
	return plan
}

// commonFolder returns the nearest folder, from folder upward, that holds a file. An empty folder means the file's own.
func commonFolder(folder, file string) string {
	folder = cmp.Or(folder, filepath.Dir(file))
	for !strings.HasPrefix(file, folder+string(filepath.Separator)) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	return folder
}

// copiedPath returns where a file or folder of the original goes in the fleet.
func (c copies) copiedPath(name string) string {
	inside, _ := filepath.Rel(c.top, c.onDisk(name)) // top holds it
	return path.Join(copiesFolder, filepath.ToSlash(inside))
}
