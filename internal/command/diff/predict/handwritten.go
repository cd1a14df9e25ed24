package predict

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/manifest"
)

// handWritten completes the spec of a hand-written Application or ApplicationSet.
func (s *spec) handWritten() *spec {
	s.folder = s.file.SourceFolder()
	s.destination = s.file.Deploys.Destination
	// The folder has only the objects that these have let through.
	s.include, s.exclude = "", ""
	if s.file.IsApplication() {
		return s
	}

	// An ApplicationSet owns its Applications, and keeps them as it generates them.
	policy := s.file.Text("spec", "syncPolicy", "applicationsSync")
	s.automated = true
	s.selfHeal = true
	s.allowEmpty = true
	s.cascades = true
	s.prune = policy != "create-only" && policy != "create-update"
	s.neverUpdates = policy == "create-only" || policy == "create-delete"
	return s
}

// mayDisown reports whether a spec is that of an ApplicationSet which must not delete its Applications.
// When it is deleted itself, its controller races with Kubernetes' garbage collector to set them free.
func (s *spec) mayDisown() bool {
	return s.file != nil && s.file.Deploys != nil && !s.file.IsApplication() && !s.prune
}

// inheritDoubts makes an effect as uncertain, or as late, as the change to the hand-written Application that causes it.
func (m *simulation) inheritDoubts(object *Object) {
	if !m.Published.IsHandWritten() || object.Effect == "" || object.Effect == Left {
		return
	}
	file := m.Published.Application(cmp.Or(object.Before, object.After).Owner)
	if file == nil || file.Deploys == nil {
		return
	}
	owner := m.objects[m.keyOf(file)]
	switch {
	case owner == nil:
	case object.Reason == Cascade:
		object.Race = object.Race || owner.Race
		object.Waits = cmp.Or(object.Waits, owner.Waits)
	case owner.Effect == Updated && owner.Waits != "" && deploysOtherwise(owner.Pair):
		object.Waits = cmp.Or(object.Waits, OwnerChange)
	}
}

// deploysOtherwise reports whether an edit of an Application or ApplicationSet can change what it deploys, or where.
func deploysOtherwise(edit hydrated.Pair) bool {
	if edit.Before == nil || edit.After == nil {
		return false
	}
	before, after := manifest.Map(edit.Before.Body, "spec"), manifest.Map(edit.After.Body, "spec")
	fields := []string{"source", "sources", "destination", "generators", "template", "templatePatch"}
	return slices.ContainsFunc(fields, func(field string) bool {
		return !reflect.DeepEqual(before[field], after[field])
	})
}

// byHand stands for whatever applies a file that no Application deploys. That is unknown, so it is taken to prune.
func (m *simulation) byHand(file *hydrated.File) *spec {
	cluster := file.Owner.Cluster
	return &spec{
		hub:        m.Tip.Hub(cluster),
		cluster:    cluster,
		folder:     file.Folder(),
		automated:  true,
		prune:      true,
		selfHeal:   true,
		allowEmpty: true,
		isByHand:   true,
	}
}
