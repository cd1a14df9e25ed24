package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/words"
)

// folder makes one finding of those that a hand-written line causes in many
// Applications, through a template or a source that they share.
type folder struct {
	mutex  sync.Mutex
	groups map[foldKey]*fold
	// onSets holds the lines at which an ApplicationSet itself is at fault.
	onSets map[model.Position]bool
}

type foldKey struct {
	at model.Position
	// message lacks the names that differ from one Application to the next.
	message string
}

type fold struct {
	model.Diagnostic
	// first is the Application that the message is about.
	first        string
	applications []string
}

func (f *folder) add(item Item, diagnostic model.Diagnostic) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.groups == nil {
		f.groups, f.onSets = map[foldKey]*fold{}, map[model.Position]bool{}
	}
	app, name := item.App, ""
	key := foldKey{diagnostic.Position, diagnostic.Message}
	switch {
	case item.Object != nil && item.Kind == "ApplicationSet":
		f.onSets[key.at] = true
	case app != nil && app.Made && item.Object == app.Object && f.onSets[key.at]:
		return
	}
	if item.Object != nil && item.Kind == "Application" {
		name = item.Name
	} else if app != nil {
		name = app.Name
	}
	if name != "" {
		key.message = strings.NewReplacer("Application "+name, "", "Application/"+name, "", "/"+name, "/").Replace(key.message)
	}
	group := f.groups[key]
	if group == nil {
		group = &fold{Diagnostic: diagnostic, first: name}
		f.groups[key] = group
	}
	clusters := slices.Concat(group.Clusters, diagnostic.Clusters)
	if name < group.first {
		group.Diagnostic, group.first = diagnostic, name
	}
	if group.Clusters = clusters; name != "" {
		group.applications = append(group.applications, name)
	}
}

func (f *folder) findings() []model.Diagnostic {
	var all []model.Diagnostic
	for _, group := range f.groups {
		others := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(group.applications))), func(name string) bool { return name == group.first })
		if len(others) > 0 && strings.Contains(group.Message, group.first) {
			group.Notes = append(slices.Clip(group.Notes), model.Note{Message: "the same for " + words.List(others)})
		}
		all = append(all, group.Diagnostic)
	}
	return all
}
