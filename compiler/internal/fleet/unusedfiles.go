package fleet

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

var (
	dataExtensions = []string{".yaml", ".yml", ".json"}

	fleetClause = regexp.MustCompile(`(?m)^package fleet\s*(//.*)?$`)
	// mayDescribe spares most values files from being parsed.
	mayDescribe = regexp.MustCompile(`(kubernetes|hub|project)["']?\s*:`)
)

// warnOfUnusedFiles reports the files that look like part of the fleet, and are not read.
func (l *loader) warnOfUnusedFiles(fleet *Fleet) {
	varsFiles := map[string]bool{}
	for _, cluster := range fleet.Clusters {
		for _, layer := range cluster.varLayers {
			varsFiles[layer.Name] = true
		}
	}
	for _, name := range slices.Concat(l.otherFiles, l.misplacedFiles()) {
		if !varsFiles[name] && mayBeMeant(name) {
			l.checkOtherFile(name)
		}
	}

	nested := l.space.NestedFilesEndingIn(".cue")
	for _, name := range nested {
		folder := path.Dir(name)
		isOtherFleet := slices.Contains(nested, path.Join(folder, FileName))
		isRead := folder == "addons" || folder == "clusters" || l.syntax.files[name] != nil
		if isRead || isOtherFleet || name == ModuleFile {
			continue
		}
		if data, _ := l.space.ReadFile(name); fleetClause.Match(manifest.Text(data)) {
			l.warnOfCUEFile(name)
		}
	}
}

// misplacedFiles lists the root's own data files, and all that is in a folder whose name is a slip.
func (l *loader) misplacedFiles() []string {
	var names []string
	for _, extension := range dataExtensions {
		found, _ := l.space.FilesEndingIn(".", extension)
		names = append(names, found...)
	}
	for _, folder := range []string{"addon", "add-ons", "cluster"} {
		if info, err := l.space.Stat(folder); err != nil || !info.IsDir() || l.isOtherFleet(folder) {
			continue
		}
		_ = l.space.Walk(folder, func(name string, isDir bool) error {
			if strings.HasPrefix(path.Base(name), ".") || isDir && l.isOtherFleet(name) {
				return fs.SkipDir
			}
			if !isDir && l.syntax.files[name] == nil {
				names = append(names, name)
			}
			return nil
		})
	}
	return names
}

func (l *loader) isOtherFleet(folder string) bool {
	_, err := l.space.Stat(path.Join(folder, FileName))
	return err == nil
}

func (l *loader) warnOfCUEFile(name string) {
	folder, _, _ := strings.Cut(name, "/")
	hint := "CUE files are read from the root, clusters/ and addons/; move it there"
	if meant, isNear := suggest.Closest(folder, []string{"addons", "clusters"}); isNear {
		hint = fmt.Sprintf("rename the folder to %s/", meant)
	} else if path.Ext(name) != ".cue" {
		hint = "give it the extension .cue"
	}
	l.warnOfFile(name, "is in package fleet", hint)
}

// mayBeMeant tells an extension that is right or a slip from one that sets a file aside, such as .bak.
func mayBeMeant(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	isCUE := extension == ".cue" && !strings.HasSuffix(name, "_tool.cue")
	return manifest.HasMistypedExtension(name) || isCUE || slices.Contains(dataExtensions, extension)
}

func (l *loader) checkOtherFile(name string) {
	data, _ := l.space.ReadFile(name)
	text := manifest.Text(data)
	if fleetClause.Match(text) {
		l.warnOfCUEFile(name)
		return
	}
	if !mayDescribe.Match(text) {
		return
	}
	_, fields, _ := readDocument(l.space, name)
	has := func(field string) bool { return fields[field] != nil }
	isScalar := func(field string) bool { return has(field) && manifest.Map(fields, field) == nil }
	// Outside clusters/, a file that gives only a version is rather another tool's.
	isCluster := isScalar("kubernetes") && (len(fields) > 1 || strings.HasPrefix(name, "cluster")) ||
		isScalar("hub") && has("labels")
	switch {
	case shapes().cluster.knows(fields) && isCluster, isScalar("kubernetes") && isScalar("hub"):
		cluster, _, _ := strings.Cut(path.Base(name), ".")
		if cluster == "cluster" {
			cluster = path.Base(path.Dir(name))
		}
		hint := fmt.Sprintf("a cluster in YAML or JSON stands directly in clusters/; move it to clusters/%s.yaml",
			cluster)
		l.warnOfFile(name, "looks like a cluster", hint)
	case shapes().addon.knows(fields) && isScalar("project") && (has("helm") || has("kustomize") || has("manifests")):
		l.warnOfFile(name, "looks like an addon", "addons are written in CUE; `garboard add` starts one")
	}
}

// knows reports whether a struct of this shape may have all of some fields.
func (s *shape) knows(fields map[string]any) bool {
	return !slices.ContainsFunc(manifest.Keys(fields), func(name string) bool { return s.fields[name] == nil })
}

func (l *loader) warnOfFile(name, evidence, hint string) {
	l.warn(diag.Finding{
		Rule:    ruleid.UnusedEntry,
		At:      model.Position{File: name, Line: 1},
		Message: fmt.Sprintf("%s %s, but is not read", name, evidence),
		Hint:    hint,
	})
}
