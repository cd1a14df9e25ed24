package appset

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// The tokens below firstKeyToken are for the names of clusters, and the others for their labels and annotations.
const firstKeyToken = standin.MaxTokens / 2

// siblings is what the later generators of a merge say of the clusters that its first may find.
type siblings struct {
	// named holds, for each of their rows, the merge keys that it has.
	named     []map[string]string
	selectors []selector
}

// siblingsOf looks at the later generators of a merge. Their faults are reported when they are run in earnest.
func (e *expansion) siblingsOf(later []generator, keys []string) (m siblings) {
	before := len(e.faults)
	defer func() { e.faults = e.faults[:before] }()
	for _, g := range later {
		if g.spec["clusters"] != nil {
			if parsed, ok := e.selector(manifest.Map(g.spec, "clusters", "selector"), nil); ok {
				m.selectors = append(m.selectors, parsed)
			}
			continue
		}
		rows, _ := e.generate(g)
		for _, each := range rows {
			named := flatten(each.parameters)
			maps.DeleteFunc(named, func(key, _ string) bool { return !slices.Contains(keys, key) })
			if cmp.Or(named["name"], named["nameNormalized"], named["server"]) != "" {
				m.named = append(m.named, named)
			}
		}
	}
	return m
}

// standInsFor makes clusters that a selector matches: one for each value that it lists, each
// selector of the merge around it, and each cluster that the merge names and the input lacks.
func (e *expansion) standInsFor(wanted selector, around siblings) (clusters []argo.ClusterSecret) {
	labelSets := wanted.examples()
	for _, other := range around.selectors {
		labelSets = append(labelSets, slices.Concat(wanted, other).examples()...)
	}
	for _, labels := range labelSets {
		cluster := e.standIn(len(clusters), labels, wanted)
		if len(clusters) < firstKeyToken && wanted.matches(cluster.Labels) {
			clusters = append(clusters, cluster)
		}
	}
	if len(clusters) == 0 {
		return nil // the selector contradicts itself
	}
	for _, named := range e.unknownAmong(around.named) {
		cluster := clusters[0]
		cluster.Name = cmp.Or(named["name"], named["nameNormalized"], cluster.Name)
		cluster.Server = cmp.Or(named["server"], "https://"+normalize(cluster.Name)+"."+standin.Token(0)+".invalid")
		clusters = append(clusters, cluster)
	}
	return clusters
}

func (e *expansion) unknownAmong(named []map[string]string) []map[string]string {
	return slices.DeleteFunc(slices.Clone(named), func(keys map[string]string) bool {
		isMeant := func(cluster argo.ClusterSecret) bool {
			return cluster.Name == keys["name"] || normalize(cluster.Name) == keys["nameNormalized"] ||
				cluster.Server == keys["server"]
		}
		local := argo.ClusterSecret{Name: argo.InClusterName, Server: argo.InClusterServer}
		return isMeant(local) || slices.ContainsFunc(e.Clusters, isMeant)
	})
}

// metadataKey finds the labels and annotations that a set reads, in its JSON.
var metadataKey = regexp.MustCompile(`metadata\.(labels|annotations)(?:\.([\w./-]+)|\)? +(?:\\"|\x60)([\w./-]+))`)

// standIn returns the nth stand-in, with some labels and with a token for every other key that the set reads.
func (e *expansion) standIn(n int, labels map[string]string, wanted selector) argo.ClusterSecret {
	cluster := argo.ClusterSecret{
		Name:        standin.Token(n),
		Server:      "https://" + standin.Token(n) + ".invalid",
		Labels:      map[string]string{argo.SecretTypeLabel: "cluster"},
		Annotations: map[string]string{},
	}
	var read []string
	for _, match := range metadataKey.FindAllStringSubmatch(string(e.set.JSON), -1) {
		kind, key := match[1], match[2]+match[3]
		if !slices.Contains(read, kind+key) {
			read = append(read, kind+key)
		}
		token := standin.Token(firstKeyToken + slices.Index(read, kind+key)%firstKeyToken)
		isRuledOut := func(r requirement) bool { return r.key == key && r.operator == "DoesNotExist" }
		if kind == "annotations" {
			cluster.Annotations[key] = token
		} else if !slices.ContainsFunc(wanted, isRuledOut) {
			cluster.Labels[key] = token
		}
	}
	for _, each := range wanted {
		if each.operator == "Exists" && cluster.Labels[each.key] == "" {
			cluster.Labels[each.key] = cluster.Name
		}
	}
	maps.Copy(cluster.Labels, labels)
	return cluster
}

// examples returns sets of the labels that a selector lists values for, so that each value is in one.
func (s selector) examples() []map[string]string {
	count := 1
	for _, each := range s {
		if each.operator == "In" {
			count = max(count, len(each.values))
		}
	}
	sets := make([]map[string]string, count)
	for i := range sets {
		sets[i] = map[string]string{}
		for _, each := range s {
			if each.operator == "In" {
				sets[i][each.key] = each.values[i%len(each.values)]
			}
		}
	}
	return sets
}

// fitted returns a matrix's first row for each folder or file that its tokens may stand for in the
// patterns of a git generator. Any other row is returned as it is.
func (e *expansion) fitted(first row, second generator) []row {
	if first.standIn == "" || second.spec["git"] == nil {
		return []row{first}
	}
	before := len(e.faults)
	rendered, _ := e.renderSecond(second.spec, second.path, first)
	e.faults = e.faults[:before]
	git := manifest.Map(rendered, "git")
	repositories, _ := e.Repositories(manifest.String(git, "repoURL"), manifest.String(git, "revision"))
	for _, entry := range slices.Concat(manifest.List(git, "directories"), manifest.List(git, "files")) {
		steps := strings.Split(manifest.String(entry, "path"), "/")
		if i := slices.IndexFunc(steps, func(step string) bool { return strings.ContainsAny(step, "*?[") }); i >= 0 {
			steps = steps[:i]
		}
		for _, repository := range repositories {
			files, _ := repository.Files() // the generator reports a failure
			var rows []row
			names := slices.Concat(files, standin.FoldersOf(files))
			for _, guess := range standin.Fit(strings.Join(steps, "/"), names) {
				guessed := first
				guessed.parameters = manifest.Map(withGuess(first.parameters, guess))
				guessed.standIn += " " + guess.Apply(strings.Join(steps, "/"))
				rows = append(rows, guessed)
			}
			if len(rows) > 0 {
				return rows
			}
		}
	}
	return []row{first}
}

func withGuess(value any, guess standin.Guess) any {
	fields, isMap := fieldsOf(value)
	if text, isText := value.(string); isText {
		return guess.Apply(text)
	} else if !isMap {
		return value
	}
	guessed := make(map[string]any, len(fields))
	for key, field := range fields {
		guessed[key] = withGuess(field, guess)
	}
	return keepType(guessed, value)
}
