package predict

import (
	"github.com/garboard/garboard/internal/command/diff/hydrated"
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
	return s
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
