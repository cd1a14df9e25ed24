package scaffold

import (
	"os"
	"path"
	"path/filepath"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/manifest"
)

// declaredAddons returns a file for each addon of a fleet. The compiler names addons only per
// cluster, so the text is read as well, for a fleet that has no cluster or does not load.
func declaredAddons(result *compiler.Result) map[string]string {
	declared, mentioned := map[string]string{}, map[string]bool{}
	for _, name := range result.Inputs {
		if path.Ext(name) != ".cue" {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(result.Root, filepath.FromSlash(name)))
		// After a syntax error, the file holds what could be parsed.
		file, _ := parser.ParseFile(name, manifest.Text(text))
		if file == nil || file.PackageName() != "fleet" {
			continue
		}
		eachField(file.Decls, func(top string, inside []ast.Decl) {
			eachField(inside, func(addon string, fields []ast.Decl) {
				if top != "addons" {
					return
				}
				if mentioned[addon] = true; declared[addon] == "" && !onlyPlaces(fields) {
					declared[addon] = name
				}
			})
		})
	}
	if len(result.Clusters) > 0 {
		for _, placement := range result.Clusters[0].Addons {
			if !mentioned[placement.Addon] {
				declared[placement.Addon] = "the fleet"
			}
		}
	}
	return declared
}

// onlyPlaces reports whether fields say no more than where an addon is on, which another file may define.
func onlyPlaces(fields []ast.Decl) bool {
	placing := 0
	eachField(fields, func(name string, _ []ast.Decl) {
		if name == "selector" || name == "overrides" {
			placing++
		}
	})
	return placing > 0 && placing == len(fields)
}

func eachField(declarations []ast.Decl, visit func(name string, inside []ast.Decl)) {
	for _, declaration := range declarations {
		field, ok := declaration.(*ast.Field)
		if !ok {
			continue
		}
		var inside []ast.Decl
		if value, ok := field.Value.(*ast.StructLit); ok {
			inside = value.Elts
		}
		if name, _, err := ast.LabelName(field.Label); err == nil {
			visit(name, inside)
		}
	}
}
