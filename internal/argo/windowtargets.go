package argo

import (
	"time"

	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/compiler/model"
)

// ReadWindows returns all the sync windows of a project.
func ReadWindows(project *model.Object) SyncWindows {
	var fields struct {
		Spec struct{ SyncWindows SyncWindows }
	}
	if yaml.Unmarshal(project.JSON, &fields) != nil {
		return nil // the API server refuses such a project
	}
	return fields.Spec.SyncWindows
}

// Covers reports whether the window applies to an Application, given its destination as that is written.
func (w SyncWindow) Covers(name string, to model.Destination) bool {
	destination := map[string]any{"server": to.Server, "name": to.Name, "namespace": to.Namespace}
	return w.appliesTo(map[string]any{
		"metadata": map[string]any{"name": name},
		"spec":     map[string]any{"destination": destination},
	})
}

// Validate fails if Argo CD cannot parse the window's schedule or duration.
func (w SyncWindow) Validate() error {
	_, _, err := w.period(time.Unix(0, 0))
	return err
}

// NeverStarts reports whether the schedule names a day that does not exist. Argo CD takes such a window as active.
func (w SyncWindow) NeverStarts() bool {
	start, _, err := w.period(time.Unix(0, 0))
	return err == nil && start.IsZero()
}

// IsEmpty reports whether the window ends as soon as it starts.
func (w SyncWindow) IsEmpty() bool {
	start, end, err := w.period(time.Unix(0, 0))
	return err == nil && !end.After(start)
}

// HasKnownZone reports whether the window's time zone exists.
func (w SyncWindow) HasKnownZone() bool {
	_, err := time.LoadLocation(w.TimeZone)
	return err == nil
}
