package tree

import (
	"errors"
	"reflect"

	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/internal/manifest"
)

// Records are what the marker of a hydrated branch says beyond its format. A fleet without stages that is
// published as a whole has none: all of it is at the source commit that the commit's message names.
type Records struct {
	// Format is FormatStaged while anything is held or waiting.
	Format int `json:"format"`
	// Source is the newest source commit from which anything was published.
	Source string `json:"source,omitempty"`
	// Hubs has the source commit of each hub's projects and root Application.
	Hubs     map[string]string        `json:"hubs,omitempty"`
	Clusters map[string]ClusterRecord `json:"clusters,omitempty"`
	// Edited has the files that were edited by hand on the branch, and that no publish has replaced since.
	Edited []string `json:"edited,omitempty"`
}

// ClusterRecord is what the branch knows of a cluster.
type ClusterRecord struct {
	Record
	Stage  string            `json:"stage,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	// Addons has only those with a hold, or with another source commit than the cluster's.
	Addons map[string]Record `json:"addons,omitempty"`
}

// Record is what the branch knows of a cluster as a whole, or of one addon.
type Record struct {
	Source string     `json:"source,omitempty"`
	Hold   HoldRecord `json:"hold,omitzero"`
}

// HoldRecord is a hold, with the newest published source commit that states it. The zero value is no hold.
type HoldRecord struct {
	Reason string `json:"reason"`
	Source string `json:"source,omitempty"`
	// Needs names the addons that a held addon needed when its hold began.
	Needs []string `json:"needs,omitempty"`
}

// Exist is false for a marker that has only a format.
func (r Records) Exist() bool { return len(r.Clusters) > 0 }

// Of returns the record of an addon or, with no addon, of the cluster itself.
func (c ClusterRecord) Of(addon string) Record {
	if addon == "" {
		return c.Record
	}
	record := c.Addons[addon]
	if record.Source == "" {
		record.Source = c.Source
	}
	return record
}

// Matches reports whether two records differ at most in their source commits.
func (c ClusterRecord) Matches(other ClusterRecord) bool {
	sameLabels := len(c.Labels)+len(other.Labels) == 0 || reflect.DeepEqual(c.Labels, other.Labels)
	return c.Stage == other.Stage && sameLabels && reflect.DeepEqual(c.reasons(), other.reasons())
}

func (c ClusterRecord) reasons() map[string]string {
	reasons := map[string]string{"": c.Hold.Reason}
	for addon, record := range c.Addons {
		if record.Hold.Reason != "" {
			reasons[addon] = record.Hold.Reason
		}
	}
	return reasons
}

// Text returns the marker that holds the records.
func (r Records) Text() ([]byte, error) {
	plain, err := manifest.Plain(r)
	// The format comes first, so that a marker which is cut short still has it.
	delete(plain, "format")
	return append(markerHead(r.Format), manifest.Encode(plain)...), err
}

// IsStaged reports whether a marker is that of a branch on which something is held or waiting.
func IsStaged(marker []byte) bool {
	format, _ := formatOf(marker)
	return format == FormatStaged
}

// ReadRecords reads a marker. One that is damaged has no records, unless it may have had holds.
func ReadRecords(marker []byte) (Records, error) {
	var records Records
	err := yaml.Unmarshal(marker, &records)
	if IsStaged(marker) && (err != nil || !records.Exist()) {
		return Records{}, errors.New("its " + Marker + " file is damaged, and may have recorded holds")
	}
	if err != nil {
		records = Records{}
	}
	return records, nil
}
