package source

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"sync"

	yaml "go.yaml.in/yaml/v3"

	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

type release struct {
	Version string
	URLs    []string
	// These may have any type, so that a sloppy entry does not spoil the index.
	Deprecated  any
	KubeVersion any `yaml:"kubeVersion"`
}

// index is a chart repository's index.yaml. Parsing all of a large one takes
// seconds and a gigabyte, so only the part for a chart in use is parsed.
type index struct {
	// sections holds the text of each chart's entry, if the file is in the usual block style.
	sections map[string][]byte
	data     []byte
	whole    func() (map[string][]release, error)
}

func newIndex(data []byte) *index {
	whole := sync.OnceValues(func() (map[string][]release, error) {
		var file struct{ Entries map[string][]release }
		unmarshal := yaml.Unmarshal
		if json.Valid(data) {
			unmarshal = json.Unmarshal
		}
		err := unmarshal(data, &file)
		return file.Entries, err
	})
	return &index{sections: splitEntries(data), data: data, whole: whole}
}

// splitEntries cuts the "entries" map at the lines that hold its keys.
func splitEntries(data []byte) map[string][]byte {
	sections := map[string][]byte{}
	var (
		inEntries bool
		// keyIndent is the indentation of the charts' names, once the first has been seen.
		keyIndent int
		// The section of the current chart is data[start:end].
		name       string
		start, end int
	)
	for line := range bytes.Lines(data) {
		end += len(line)
		indent := len(line) - len(bytes.TrimLeft(line, " "))
		text := bytes.TrimSpace(line)
		if len(text) == 0 || text[0] == '#' {
			continue
		}
		// The quote that closes a text of several lines may stand in column 0.
		if indent == 0 && bytes.Contains(text, []byte(":")) {
			inEntries = string(text) == "entries:"
			continue
		}
		if !inEntries {
			continue
		}

		if keyIndent == 0 || indent == keyIndent && text[0] != '-' {
			key, _, _ := bytes.Cut(text, []byte(":"))
			keyIndent = indent
			name = string(bytes.Trim(key, `"'`))
			start = end - len(line)
		}
		sections[name] = data[start:end]
	}
	return sections
}

// releases returns a chart's releases or, if it has none, the names of all the charts.
func (x *index) releases(name string) (releases []release, names []string, ok bool) {
	section, listed := x.sections[name]
	// Such a text can also look like a key, so only a name that is nowhere in the file is known to be absent.
	if !listed && len(x.sections) > 0 && !bytes.Contains(x.data, []byte(name)) {
		return nil, slices.Collect(maps.Keys(x.sections)), true
	}
	var entries map[string][]release
	// A section fails alone if it has an alias of an anchor in another.
	if !listed || yaml.Unmarshal(section, &entries) != nil || len(entries[name]) == 0 {
		var err error
		entries, err = x.whole()
		if err != nil || entries == nil {
			return nil, nil, false
		}
	}
	return entries[name], slices.Collect(maps.Keys(entries)), true
}

// indexedChart is a chart in a repository that is served over HTTP.
type indexedChart struct {
	network  *network
	repo     address
	login    account
	name     string
	releases map[string]release
}

func (r *Resolver) openIndexedChart(ctx context.Context, repo address, login account, name string) (chartStore, error) {
	where := Redact(repo.canonical)
	listing, err := r.indexes.Do(repo.canonical, func() (*index, error) {
		data, err := r.network.get(ctx, request{url: repo.url.JoinPath("index.yaml"), account: login, limit: maxIndex})
		return newIndex(manifest.Text(data)), err
	})
	const hint = "give the URL that `helm repo add` takes, or an oci:// URL for a registry"
	if isNotFound(err) {
		return nil, missing(hint, "%s is not a chart repository: it has no index.yaml", where)
	}
	if err != nil {
		return nil, err
	}

	releases, names, ok := listing.releases(name)
	if !ok {
		return nil, missing(hint, "%s is not a chart repository: its index.yaml is not an index", where)
	}
	if len(releases) == 0 {
		return nil, missing(suggest.Hint(name, names), "%s has no chart %s", where, name)
	}

	// Of two entries for one version, the first wins.
	found := indexedChart{network: r.network, repo: repo, login: login, name: name, releases: map[string]release{}}
	for _, each := range slices.Backward(releases) {
		if len(each.URLs) > 0 {
			found.releases[each.Version] = each
		}
	}
	return found, nil
}

func (s indexedChart) resolveVersion(_ context.Context, version string) (string, error) {
	return chooseVersion(s.name, version, slices.Collect(maps.Keys(s.releases)), s.repo, Redact(s.repo.canonical))
}

func (s indexedChart) archive(ctx context.Context, version string) ([]byte, error) {
	link, err := url.Parse(s.releases[version].URLs[0])
	if err != nil {
		where := Redact(s.repo.canonical)
		return nil, missing("", "the index of %s has a malformed URL for %s %s", where, s.name, version)
	}
	if link.Scheme == "oci" {
		return s.network.pullLink(ctx, link, version)
	}
	target := s.repo.url.JoinPath("index.yaml").ResolveReference(link)
	if link.Host == "" && link.RawQuery == "" {
		target.RawQuery = s.repo.url.RawQuery
	}
	return s.network.get(ctx, request{url: target, account: s.login, limit: maxDownload, archive: true})
}
