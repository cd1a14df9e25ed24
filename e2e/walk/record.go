package walk

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/e2e/effect"
)

// RecordedSeed is that of the walk which testdata/observed.txt holds.
const RecordedSeed = 1

// Observation is what happened at one step.
type Observation struct {
	// Number counts from 1, and Step is the step's description.
	Number  int
	Step    string
	Effects effect.Effects
	// Stuck are the clusters on which a sync had to be ended, and another started by hand.
	Stuck []string
}

const stuckPrefix = "\tstuck on "

// Format writes a line for each step, and below it one for each effect, with the clusters that had it.
func Format(observations []Observation) string {
	var text strings.Builder
	for _, observation := range observations {
		fmt.Fprintf(&text, "%d: %s\n", observation.Number, observation.Step)
		if len(observation.Stuck) > 0 {
			fmt.Fprintf(&text, "%s%s\n", stuckPrefix, strings.Join(observation.Stuck, " "))
		}
		clusters := map[string][]string{}
		for _, key := range effect.SortedKeys(observation.Effects) {
			name := strings.Replace(key.Name, key.Cluster, "*", 1)
			line := fmt.Sprintf("%s %s/%s/%s", observation.Effects[key], key.Kind, key.Namespace, name)
			clusters[line] = append(clusters[line], key.Cluster)
		}
		for _, line := range slices.Sorted(maps.Keys(clusters)) {
			fmt.Fprintf(&text, "\t%s %s\n", line, strings.Join(clusters[line], " "))
		}
	}
	return text.String()
}

// Parse is the inverse of Format.
func Parse(text string) ([]Observation, error) {
	var observations []Observation
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "\t") {
			digits, step, _ := strings.Cut(strings.TrimSpace(line), ": ")
			number, err := strconv.Atoi(digits)
			if err != nil {
				return nil, fmt.Errorf("%q does not begin with the number of a step", line)
			}
			observations = append(observations, Observation{Number: number, Step: step, Effects: effect.Effects{}})
			continue
		}

		fields := strings.Fields(line)
		if len(fields) < 3 || observations == nil {
			return nil, fmt.Errorf("%q is not an effect of a step", line)
		}
		last := &observations[len(observations)-1]
		if strings.HasPrefix(line, stuckPrefix) {
			last.Stuck = fields[2:]
			continue
		}
		for _, cluster := range fields[2:] {
			key, err := effect.ParseKey(cluster + "/" + strings.Replace(fields[1], "*", cluster, 1))
			if err != nil {
				return nil, err
			}
			last.Effects[key] = effect.Effect(fields[0])
		}
	}
	return observations, nil
}
