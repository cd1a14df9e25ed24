// Package effect compares what `garboard diff` predicts for each object with what a cluster then did to it.
package effect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Effect is what a change does to one object on one cluster, in the words of `garboard diff`.
type Effect string

const (
	None     Effect = ""
	Created  Effect = "created"
	Updated  Effect = "updated"
	Replaced Effect = "replaced"
	Deleted  Effect = "deleted"
	Left     Effect = "left"
	Refused  Effect = "refused"
)

// Key names an object. As in `garboard diff`, an Application goes with the cluster that it deploys for.
type Key struct{ Cluster, Kind, Namespace, Name string }

// String gives "cluster/Kind/namespace/name", with an empty namespace for an object that has none.
func (k Key) String() string {
	return strings.Join([]string{k.Cluster, k.Kind, k.Namespace, k.Name}, "/")
}

// ParseKey is the inverse of Key.String.
func ParseKey(text string) (Key, error) {
	parts := strings.Split(text, "/")
	if len(parts) != 4 {
		return Key{}, fmt.Errorf("%q is not cluster/Kind/namespace/name", text)
	}
	return Key{Cluster: parts[0], Kind: parts[1], Namespace: parts[2], Name: parts[3]}, nil
}

// Effects leaves out the objects to which nothing happens.
type Effects map[Key]Effect

// SortedKeys returns the keys that are in any of the sets.
func SortedKeys(sets ...Effects) []Key {
	all := Effects{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return slices.SortedFunc(maps.Keys(all), func(a, b Key) int { return cmp.Compare(a.String(), b.String()) })
}

// Prediction is what `garboard diff` says of a change.
type Prediction struct {
	Effects Effects
	// Races holds the objects whose effect depends on which Application acts first.
	Races map[Key]bool
	// Waits holds what must happen first, for the effects that do not come by themselves.
	Waits map[Key]string
	// ManualSyncs holds the clusters on which an effect may wait for a manual sync.
	ManualSyncs map[string]bool
	// Deletions are the messages of the `deletion` findings, by cluster.
	Deletions map[string][]string
}

// ParsePrediction reads the output of `garboard diff --format json`.
func ParsePrediction(output []byte) (Prediction, error) {
	var report struct {
		Summary struct {
			Dangers []struct {
				Kind, Message string
				Clusters      []string
			}
		}
		Changes []struct {
			Kind, Namespace, Name string
			Effects               []struct {
				Effect   Effect
				Race     bool
				Waits    string
				Clusters []string
			}
		}
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return Prediction{}, err
	}

	prediction := Prediction{
		Effects:     Effects{},
		Races:       map[Key]bool{},
		Waits:       map[Key]string{},
		ManualSyncs: map[string]bool{},
		Deletions:   map[string][]string{},
	}
	for _, change := range report.Changes {
		for _, each := range change.Effects {
			for _, cluster := range each.Clusters {
				name := strings.ReplaceAll(change.Name, "<cluster>", cluster)
				key := Key{Cluster: cluster, Kind: change.Kind, Namespace: change.Namespace, Name: name}
				earlier, repeated := prediction.Effects[key]
				if repeated && earlier != each.Effect {
					return Prediction{}, fmt.Errorf("diff says that %s is both %s and %s", key, earlier, each.Effect)
				}
				prediction.Effects[key] = each.Effect
				prediction.Races[key] = each.Race
				prediction.Waits[key] = each.Waits
				if strings.Contains(each.Waits, "manual sync") {
					prediction.ManualSyncs[cluster] = true
				}
			}
		}
	}
	for _, danger := range report.Summary.Dangers {
		if danger.Kind != "deletion" {
			continue
		}
		for _, cluster := range danger.Clusters {
			prediction.Deletions[cluster] = append(prediction.Deletions[cluster], danger.Message)
		}
	}
	return prediction, nil
}

// Verdict says how an observed effect compares with the predicted one.
type Verdict int

const (
	Wrong Verdict = iota
	Exact
	// Milder is the better outcome of what diff called a race.
	Milder
)

// Judge compares what happened to an object with the prediction.
func (p Prediction) Judge(key Key, observed Effect) Verdict {
	predicted := p.Effects[key]
	// An update that writes only what was there already, as a change of owner does, cannot be seen.
	if predicted == observed || predicted == Updated && observed == None {
		return Exact
	}
	if p.Races[key] && isMilder(key, observed, predicted) {
		return Milder
	}
	return Wrong
}

// isMilder reports whether one effect on an object that exists is better than another.
func isMilder(key Key, one, other Effect) bool {
	// Where there is no data to lose, it is better that an object which left git is deleted than that it runs on.
	mildestFirst := []Effect{None, Updated, Refused, Replaced, Deleted, Left}
	if slices.Contains([]string{"Namespace", "PersistentVolumeClaim", "StatefulSet"}, key.Kind) {
		mildestFirst = []Effect{None, Updated, Refused, Left, Replaced, Deleted}
	}
	rank := slices.Index(mildestFirst, one)
	return rank >= 0 && rank < slices.Index(mildestFirst, other)
}

// LosesClaim reports whether an effect takes a claim's volume away.
func LosesClaim(key Key, observed Effect) bool {
	return key.Kind == "PersistentVolumeClaim" && (observed == Deleted || observed == Replaced)
}
