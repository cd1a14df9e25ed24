package appset

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

func (e *expansion) git(g generator) ([]row, bool) {
	directories := manifest.List(g.spec, "directories")
	files := manifest.List(g.spec, "files")
	if len(directories)+len(files) == 0 {
		e.invalid(g.path, "", "a git generator needs directories or files")
		return nil, false
	}
	failed := func(err error) ([]row, bool) {
		e.faults = append(e.faults, diag.Place(err, e.set.Origin.At(extend(g.path, "repoURL")...)))
		return nil, false
	}
	repositories, err := e.Repositories(manifest.String(g.spec, "repoURL"), manifest.String(g.spec, "revision"))
	if err != nil {
		return failed(err)
	}
	var rows []row
	for i := 0; i < len(repositories) && len(rows) == 0; i++ {
		all, err := repositories[i].Files()
		if err != nil {
			return failed(err)
		}
		if len(directories) > 0 {
			for _, name := range selected(standin.FoldersOf(all), directories, folderMatcher) {
				rows = append(rows, row{parameters: e.pathParameters(g, name, ""), label: "the folder " + name})
			}
			continue
		}
		for _, name := range selected(all, files, pathspecMatcher) {
			more, err := e.fileRows(g, repositories[i], name)
			if err != nil {
				return failed(err)
			}
			rows = append(rows, more...)
		}
	}
	return e.withValues(g, rows), true
}

// selected returns the names that some entry includes and none excludes.
func selected(names []string, entries []any, matcher func(pattern string) func(string) bool) []string {
	var include, exclude []func(string) bool
	for _, entry := range entries {
		if matches := matcher(manifest.String(entry, "path")); manifest.Get(entry, "exclude") == true {
			exclude = append(exclude, matches)
		} else {
			include = append(include, matches)
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		hits := func(matches func(string) bool) bool { return matches(name) }
		return !slices.ContainsFunc(include, hits) || slices.ContainsFunc(exclude, hits)
	})
}

func folderMatcher(pattern string) func(string) bool {
	return func(name string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	}
}

// pathspecMatcher matches as `git ls-files` does: * crosses slashes, and a folder stands for its files.
func pathspecMatcher(pattern string) func(string) bool {
	pattern = path.Clean(pattern)
	compiled, err := glob.Compile(strings.NewReplacer("{", `\{`, "}", `\}`, "[^", "[!").Replace(pattern))
	return func(name string) bool {
		return strings.HasPrefix(name+"/", pattern+"/") || err == nil && argo.MatchGlob(compiled, name)
	}
}

func (e *expansion) fileRows(g generator, repository Repository, name string) ([]row, error) {
	data, local, err := repository.Read(name)
	if err != nil {
		return nil, &diag.Finding{Rule: ruleid.ApplicationSet, Message: err.Error()}
	}
	document := manifest.Document{Line: 1}
	if documents := manifest.Split(manifest.Text(data)); len(documents) > 0 {
		document = documents[0]
	}
	position := func(line int) model.Position {
		if local == "" {
			return model.Position{}
		}
		return model.Position{File: local, Line: line}
	}
	unreadable := func(line int, reason string) error {
		message := fmt.Sprintf("%s cannot read %s: %s", e.set, name, reason)
		return &diag.Finding{Rule: ruleid.ApplicationSet, At: position(line), Message: message}
	}

	value, err := manifest.Decode(document)
	if invalid, ok := errors.AsType[*manifest.Error](err); ok {
		return nil, unreadable(invalid.Line, invalid.Message)
	}
	items, isList := asJSON(value).([]any)
	if !isList {
		items = []any{asJSON(value)}
	}
	var rows []row
	for _, item := range items {
		content, isMap := item.(map[string]any)
		if !isMap && item != nil {
			return nil, unreadable(document.FirstLine(), "it must hold keys with values, or a list of such")
		}
		parameters := map[string]any{}
		maps.Copy(parameters, content)
		if !e.goTemplate() {
			parameters, _ = fieldsOf(flatten(content))
		}
		maps.Copy(parameters, e.pathParameters(g, path.Dir(name), path.Base(name)))
		rows = append(rows, row{
			parameters: parameters,
			label:      "the file " + name,
			at:         func() model.Position { return position(document.FirstLine()) },
		})
	}
	return rows, nil
}

func (e *expansion) pathParameters(g generator, folder, file string) map[string]any {
	fields := map[string]any{"basename": path.Base(folder), "basenameNormalized": normalize(path.Base(folder))}
	if file != "" {
		fields["filename"] = file
		fields["filenameNormalized"] = normalize(file)
	}
	prefix := manifest.String(g.spec, "pathParamPrefix")
	segments := strings.Split(folder, "/")
	if e.goTemplate() {
		fields["path"] = folder
		fields["segments"] = segments
		if prefix != "" {
			return map[string]any{prefix: map[string]any{"path": fields}}
		}
		return map[string]any{"path": fields}
	}
	name := "path"
	if prefix != "" {
		name = prefix + ".path"
	}
	flat := map[string]any{name: folder}
	for key, value := range fields {
		flat[name+"."+key] = value
	}
	for i, segment := range segments {
		flat[fmt.Sprintf("%s[%d]", name, i)] = segment
	}
	return flat
}
