package fleet

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/parser"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet/mistake"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/parallel"
)

const packageName = "fleet"

// build parses the fleet's files and compiles them into l.root.
func (l *loader) build() bool {
	instance := build.NewContext().NewInstance(".", l.importer())
	cueFiles, dataFiles := l.findFiles()
	files := l.parseAll(cueFiles)
	parsed := l.reported.Load() == 0
	files = append(files, l.readClusterFiles(dataFiles)...)
	for _, file := range l.setPlainClustersAside(files) {
		if !l.syntax.readsOverrides {
			l.addOverrideSwitches(file)
		}
		parsed = l.reportErrors(instance.AddSyntax(file)) && parsed
	}
	// The fleet can go on without a cluster's file, but other files may depend on any CUE file.
	if !parsed {
		return false
	}
	if len(instance.Files) == 0 {
		// CUE fails on an instance without files, and gives no error to report.
		const hint = "start it with `package fleet` and `fleet: repo: \"<its git URL>\"`"
		l.fail(model.Position{File: FileName, Line: 1}, hint, "%s is empty", FileName)
		return false
	}
	before := l.reported.Load()
	l.reportErrors(instance.Complete())
	if l.reported.Load() > before {
		return false
	}
	defer l.beginFleet()()
	l.root = l.cue.BuildInstance(instance)
	if _, err := l.root.Fields(); err != nil || instance.Err != nil {
		l.reportErrors(l.root.Err())
		return false
	}
	l.fillDefaults(instance)
	return true
}

// findFiles lists the CUE files of the package, and the clusters in YAML or JSON.
func (l *loader) findFiles() (cueFiles, dataFiles []string) {
	visit := func(name string, isDir bool) error {
		base := path.Base(name)
		extension := strings.ToLower(path.Ext(name))
		switch {
		case strings.HasPrefix(base, ".") || base == "cue.mod":
			return fs.SkipDir
		case isDir:
		case IsSchemaCopy(l.space, name):
		case extension == ".cue" && !strings.HasSuffix(base, "_tool.cue"):
			cueFiles = append(cueFiles, name)
		case path.Dir(name) == "clusters" && slices.Contains(dataExtensions, extension):
			dataFiles = append(dataFiles, name)
		case path.Dir(name) == "clusters" || path.Dir(name) == "addons":
			// A link to a folder outside would otherwise silently drop its clusters or addons.
			if _, err := l.space.Stat(name); err != nil {
				l.fail(model.Position{File: name}, "", "%v", err)
			}
			fallthrough
		default:
			l.otherFiles = append(l.otherFiles, name)
		}
		return nil
	}
	top, err := l.space.FilesEndingIn(".", ".cue")
	l.reportFaults(err, model.Position{}, diag.Subject{})
	for _, name := range top {
		_ = visit(name, false)
	}
	for _, folder := range []string{"addons", "clusters"} {
		if info, err := l.space.Stat(folder); err == nil && info.IsDir() {
			l.reportFaults(l.space.Walk(folder, visit), model.Position{}, diag.Subject{})
		} else if !isNotExist(err) {
			l.reportFaults(err, model.Position{}, diag.Subject{})
		}
	}
	return cueFiles, dataFiles
}

// parseAll returns those of some files that are valid and in the fleet's package.
func (l *loader) parseAll(names []string) []*ast.File {
	files := make([]*ast.File, len(names))
	parallel.Each(l.ctx, len(names), func(i int) { files[i] = l.parse(names[i]) })
	return slices.DeleteFunc(files, func(file *ast.File) bool { return file == nil || !l.inPackage(file) })
}

func (l *loader) parse(name string) *ast.File {
	data, err := l.space.ReadFile(name)
	if err != nil {
		l.fail(model.Position{File: name}, "", "%v", err)
		return nil
	}
	l.sourceSize.Add(int64(len(data)))
	defer l.beginFile(name)()
	// A carriage return would stay inside multi-line strings.
	text := strings.ReplaceAll(string(manifest.Text(data)), "\r\n", "\n")
	source := mistake.Source{Name: name, Text: text}
	file, err := parser.ParseFile(name, text)
	if err != nil {
		l.reportSyntax(source, err)
		return nil
	}
	if !l.checkDepth(file) || !l.checkMisread(source, file) {
		return nil
	}
	l.texts.Store(name, text)
	return file
}

// inPackage reports whether a file belongs to the fleet's package, and if so indexes it.
func (l *loader) inPackage(file *ast.File) bool {
	for _, declaration := range file.Preamble() {
		attribute, ok := declaration.(*ast.Attribute)
		if ok && slices.Contains([]string{"if", "ignore", "extern"}, attribute.Name()) {
			const hint = "every file of a fleet always counts; choose by cluster with selectors"
			l.fail(position(attribute.Pos()), hint, "@%s is not supported", attribute.Name())
		}
	}
	switch name := file.PackageName(); {
	case name == packageName:
		l.syntax.add(file)
		return true
	case len(file.Decls) == 0:
	case name == "":
		const hint = "add this as its first line: package fleet"
		l.fail(model.Position{File: file.Filename, Line: 1}, hint, "the file has no package clause")
	default:
		const hint = "write `package fleet`, or move a library out of the root, clusters/ and addons/"
		l.fail(position(file.Decls[0].Pos()), hint, "the file is in package %s, not fleet", name)
	}
	return false
}

// clusterData is what readData makes of a cluster's file.
type clusterData struct {
	fields map[string]any
	origin model.Origin
	err    error
}

// readClusterFiles returns the CUE that the clusters' YAML and JSON files stand for.
func (l *loader) readClusterFiles(names []string) (files []*ast.File) {
	data := make([]clusterData, len(names))
	parallel.Each(l.ctx, len(names), func(i int) {
		data[i].fields, data[i].origin, data[i].err = readData(l.space, names[i], clusterScalarMode)
	})
	for i, name := range names {
		if file := l.clusterFile(name, data[i]); file != nil {
			files = append(files, file)
		}
	}
	return files
}

func (l *loader) clusterFile(name string, data clusterData) *ast.File {
	cluster := strings.TrimSuffix(path.Base(name), path.Ext(name))
	if other, ok := l.clusterFiles[cluster]; ok {
		l.report(diag.Finding{
			At:      model.Position{File: name, Line: 1},
			Message: fmt.Sprintf("cluster %s is also described in %s", cluster, other.File),
			Hint:    "keep one of them",
			Subject: withinCluster(cluster),
		})
		return nil
	}
	fields := data.fields
	if data.err != nil {
		l.reportFaults(data.err, model.Position{File: name}, withinCluster(cluster))
		l.unreadClusters = append(l.unreadClusters, cluster)
	}
	if info, err := l.space.Stat(name); err == nil {
		l.sourceSize.Add(info.Size())
	}
	// A key with nothing under it, as when its entries are commented out, counts as absent.
	dropNulls(fields)
	overrides := manifest.Map(fields, "addons")
	dropNulls(overrides)
	for addon := range overrides {
		dropNulls(manifest.Map(overrides, addon))
	}
	l.clusterFiles[cluster] = data.origin
	return &ast.File{Filename: name, Decls: []ast.Decl{
		&ast.Package{Name: ast.NewIdent(packageName)},
		&ast.Field{Label: ast.NewIdent("clusters"), Value: expression(map[string]any{cluster: fields})},
	}}
}

func dropNulls(fields map[string]any) {
	for key, value := range fields {
		if value == nil {
			delete(fields, key)
		}
	}
}

func isNotExist(err error) bool { return errors.Is(err, fs.ErrNotExist) }
