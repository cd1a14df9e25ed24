package fleet

import (
	"path"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/token"
)

// importer loads imported packages through the workspace. CUE's own loader
// would read any path and download modules, neither of which the lock covers.
func (l *loader) importer() build.LoadFunc {
	loaded := map[string]*build.Instance{}
	var load build.LoadFunc
	load = func(at token.Pos, importPath string) *build.Instance {
		parts := ast.ParseImportPath(importPath)
		if host, _, _ := strings.Cut(parts.Path, "/"); !strings.Contains(host, ".") {
			return nil // the standard library
		}
		if instance, ok := loaded[importPath]; ok {
			if instance == nil {
				l.fail(position(at), "", "package %q imports itself, directly or through others", importPath)
			}
			return instance
		}
		loaded[importPath] = nil
		instance := build.NewContext().NewInstance(parts.Path, load)
		instance.ImportPath = importPath
		for _, file := range l.packageFiles(parts) {
			l.reportErrors(instance.AddSyntax(file))
		}
		if len(instance.Files) == 0 {
			hint := "an import is a folder of the module named in cue.mod/module.cue, " +
				"or a copy under cue.mod/pkg/" + parts.Path + "; modules are not downloaded"
			l.fail(position(at), hint, "package %q is not found", importPath)
		}
		l.reportErrors(instance.Complete())
		loaded[importPath] = instance
		return instance
	}
	return load
}

func (l *loader) packageFiles(parts ast.ImportPath) []*ast.File {
	l.hasImports = true
	root, module, ok := l.findModule()
	if !ok {
		return nil
	}
	var folders []string
	if rest, ok := strings.CutPrefix(parts.Path+"/", module+"/"); ok {
		// A package also takes in its files in the folders above it.
		for folder := path.Clean(rest); folder != "." && !strings.HasPrefix(folder, ".."); folder = path.Dir(folder) {
			folders = append(folders, path.Join(root, folder))
		}
		folders = append(folders, root)
	}
	for _, vendored := range []string{"gen", "pkg", "usr"} {
		folders = append(folders, path.Join(root, "cue.mod", vendored, parts.Path))
	}
	var files []*ast.File
	for _, folder := range folders {
		entries, _ := l.space.ReadDir(folder)
		for _, entry := range entries {
			if !isPackageFile(entry.Name()) {
				continue
			}
			file := l.parse(path.Join(folder, entry.Name()))
			if file != nil && file.PackageName() == parts.Qualifier {
				l.syntax.addLibrary(file)
				files = append(files, file)
			}
		}
	}
	return files
}

// isPackageFile reports whether CUE loads a file of this name as part of a package.
func isPackageFile(name string) bool {
	return path.Ext(name) == ".cue" && name[0] != '.' && name[0] != '_' && !strings.HasSuffix(name, "_tool.cue")
}

// findModule returns the nearest folder, upward, with a cue.mod, and its module's path.
func (l *loader) findModule() (root, module string, ok bool) {
	for root = "."; ; root = path.Join(root, "..") {
		if _, err := l.space.Stat(path.Join(root, "cue.mod")); err == nil {
			break
		} else if !isNotExist(err) {
			return "", "", false
		}
	}
	name := path.Join(root, ModuleFile)
	if data, err := l.space.ReadFile(name); err == nil {
		defer l.beginFile(name)()
		module, _ = l.cue.CompileBytes(data).LookupPath(cue.ParsePath("module")).String()
	}
	module, _, _ = strings.Cut(module, "@")
	return root, module, true
}
