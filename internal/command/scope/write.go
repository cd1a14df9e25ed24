package scope

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/command/fix"
	"github.com/garboard/garboard/internal/edit"
	"github.com/garboard/garboard/internal/lists"
)

// Write makes a plan's changes in the fleet's CUE, and returns how it then compiles.
// If that is not as planned, it puts the files back.
func (p Plan) Write(before *compiler.Result, check fix.Check) (*compiler.Result, error) {
	if len(p.Changes) == 0 {
		return before, nil
	}
	w := &writer{files: edit.Files{Root: before.Root}}
	if err := w.write(p, before.Fleet.Origin.At().File); err != nil {
		return nil, errors.Join(err, w.undo())
	}
	after, err := check()
	if err != nil {
		return nil, errors.Join(err, w.undo())
	}
	if err := p.verify(before, after); err != nil {
		const format = "nothing was written, since %w; `garboard scope` prints the project, to paste by hand"
		return nil, errors.Join(fmt.Errorf(format, err), w.undo())
	}
	return after, nil
}

// verify checks that the edits did what was planned and no more, which they need not where CUE computes a project.
func (p Plan) verify(before, after *compiler.Result) error {
	for _, added := range fix.Added(before.Diagnostics, after.Diagnostics) {
		// A finding that stays may be worded differently, as when a deny entry still refuses something.
		isAlike := func(known model.Diagnostic) bool { return known.Rule == added.Rule && known.Addon == added.Addon }
		if added.Severity == model.Error && !slices.ContainsFunc(before.Diagnostics, isAlike) {
			return fmt.Errorf("it would lead to an error: %s", added.Message)
		}
	}
	var names []string
	for _, change := range p.Changes {
		names = append(names, change.Project)
	}
	for _, project := range before.Projects {
		isSame := func(other model.Project) bool { return other.Digest == project.Digest }
		isOwn := project.Name == before.Fleet.Name
		if !isOwn && !slices.Contains(names, project.Name) && !slices.ContainsFunc(after.Projects, isSame) {
			return fmt.Errorf("it would change project %s too", project.Name)
		}
	}
	rest, err := NewPlan(after, p.published, names)
	if err == nil && len(rest.Changes) > 0 {
		return fmt.Errorf("project %s has lists that are shared, or written in several places", rest.Changes[0].Project)
	}
	return err
}

// writer makes one edit at a time, and reads the file again for the next.
type writer struct {
	files edit.Files
	undos []edit.Undo
}

// step changes what starts at a position, and nothing before it.
type step struct {
	at  model.Position
	run func() error
}

func (w *writer) write(plan Plan, mainFile string) error {
	var steps []step
	for _, change := range plan.Changes {
		if !change.IsNew {
			steps = append(steps, w.stepsFor(change)...)
		}
	}
	// From the end of a file backward, the positions that are still to come stay true.
	slices.SortStableFunc(steps, func(a, b step) int {
		return cmp.Or(cmp.Compare(b.at.Line, a.at.Line), cmp.Compare(b.at.Column, a.at.Column))
	})
	for _, each := range steps {
		if err := each.run(); err != nil {
			return err
		}
	}
	for _, change := range plan.Changes {
		if change.IsNew {
			if err := w.declare(change, mainFile); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) stepsFor(change Change) []step {
	var steps []step
	project := change.origin.At("spec")
	for _, list := range lists.Filter(listFields, change.touches) {
		at := change.origin.At("spec", list)
		if node, err := w.node(at); err == nil && node.Name() == list {
			steps = append(steps, step{at, func() error { return w.changeList(at, list, change) }})
			continue
		}
		items := change.kept.plus(change.Added).items(list)
		add := func(node *edit.Node) (model.Edit, error) { return node.Add(list, listText(items)) }
		steps = append(steps, step{project, func() error { return w.change(project, add) }})
	}
	return append(steps, step{project, func() error { return w.dropUnusedLets(project) }})
}

func (w *writer) declare(change Change, file string) error {
	document, err := w.files.Parse(file)
	if err != nil {
		return err
	}
	added, err := document.Root().Add("projects", cuetext.Label(change.Project)+": "+change.Added.Compact())
	if err != nil {
		return err
	}
	return w.apply(added)
}

// changeList leaves in place, with their comments, the items that stay.
func (w *writer) changeList(at model.Position, list string, change Change) error {
	node, err := w.node(at)
	if err != nil {
		return err
	}
	if !node.IsList() {
		return w.apply(node.Replace(listText(change.kept.plus(change.Added).items(list))))
	}

	stays, added := sortOut(node.Children(), list, change)
	if !strings.Contains(node.Text(), "\n") {
		var items []string
		for i, item := range node.Children() {
			if stays[i] {
				items = append(items, item.Text())
			}
		}
		return w.apply(node.Replace(listText(append(items, added...))))
	}
	for i := range slices.Backward(stays) {
		remove := func(node *edit.Node) (model.Edit, error) { return node.Children()[i].Remove(), nil }
		if !stays[i] {
			err = errors.Join(err, w.change(at, remove))
		}
	}
	for _, item := range added {
		err = errors.Join(err, w.change(at, func(node *edit.Node) (model.Edit, error) { return node.Append(item) }))
	}
	return err
}

// sortOut says which items of a list stay, and returns those to add. When an entry must go that is not
// written out, the computed items go, and what they gave that is still needed is written afresh.
func sortOut(items []*edit.Node, list string, change Change) (stays []bool, added []string) {
	var written Spec
	for _, item := range items {
		entry, _ := entryOf(item, list)
		written = written.plus(entry)
	}
	keepsComputed := len(change.Removed.minus(written).items(list)) == 0
	for _, item := range items {
		if entry, isWrittenOut := entryOf(item, list); isWrittenOut {
			stays = append(stays, len(entry.minus(change.Removed).items(list)) > 0)
		} else {
			stays = append(stays, keepsComputed && item.Text() != "...")
		}
	}
	if keepsComputed {
		return stays, change.Added.items(list)
	}
	return stays, change.kept.minus(written).plus(change.Added).items(list)
}

// entryOf reads an item that is written out in literals.
func entryOf(item *edit.Node, list string) (Spec, bool) {
	if url, isLiteral := item.Literal(); isLiteral {
		return Spec{SourceRepos: []string{url}}, true
	}
	if !item.IsMapping() {
		return Spec{}, false
	}
	fields := map[string]string{}
	for _, field := range item.Children() {
		value, isLiteral := field.Literal()
		if !isLiteral {
			return Spec{}, false
		}
		fields[field.Name()] = value
	}
	kind := []argo.GroupKind{{Group: fields["group"], Kind: fields["kind"], Name: fields["name"]}}
	switch list {
	case clusterKinds:
		return Spec{ClusterResourceWhitelist: kind}, true
	case namespaceKinds:
		return Spec{NamespaceResourceWhitelist: kind}, true
	}
	destination := model.Destination{Server: fields["server"], Name: fields["name"], Namespace: fields["namespace"]}
	return Spec{Destinations: []model.Destination{destination}}, true
}

var letClause = regexp.MustCompile(`^let\s+(\w+)`)

// dropUnusedLets removes a project's let clauses that only a removed item used, since CUE refuses them.
func (w *writer) dropUnusedLets(project model.Position) error {
	node, err := w.node(project)
	if err != nil {
		return err
	}
	for _, child := range node.Children() {
		if match := letClause.FindStringSubmatch(child.Text()); match != nil && !node.Refers(match[1]) {
			if err := w.apply(child.Remove()); err != nil {
				return err
			}
			return w.dropUnusedLets(project)
		}
	}
	return nil
}

func listText(items []string) string {
	if len(items) == 0 {
		return "[]"
	}
	return "[\n\t" + strings.ReplaceAll(strings.Join(items, ",\n"), "\n", "\n\t") + ",\n]"
}

func (w *writer) node(at model.Position) (*edit.Node, error) {
	document, err := w.files.Parse(at.File)
	if err != nil {
		return nil, err
	}
	if node := document.At(at); node != nil {
		return node, nil
	}
	return nil, fmt.Errorf("%s: this project is computed, so nothing was written; `garboard scope` prints it", at)
}

func (w *writer) change(at model.Position, change func(*edit.Node) (model.Edit, error)) error {
	node, err := w.node(at)
	if err != nil {
		return err
	}
	made, err := change(node)
	if err != nil {
		return err
	}
	return w.apply(made)
}

func (w *writer) apply(made model.Edit) error {
	undo, err := w.files.Apply(made)
	if err == nil {
		w.undos = append(w.undos, undo)
	}
	return err
}

func (w *writer) undo() error {
	var err error
	for _, undo := range slices.Backward(w.undos) {
		err = errors.Join(err, undo())
	}
	return err
}
