package helm

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/quick"
)

const valuesFile = "values.yaml"

// loadFiles4 is loadFiles for Helm 4, which merges the documents of values.yaml where Helm 3 reads the first.
func loadFiles4(where location, files []*loader.BufferedFile) (*chart.Chart, error) {
	isValues := func(file *loader.BufferedFile) bool { return file.Name == valuesFile }
	loaded, err := loadFiles(where, slices.DeleteFunc(slices.Clone(files), isValues))
	if err != nil {
		return nil, err
	}
	loaded.Values, err = mergeDocuments(where, findFile(files, valuesFile))
	return loaded, err
}

func mergeDocuments(where location, text []byte) (map[string]any, error) {
	values := map[string]any{}
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for line := 1; ; {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		if err != nil {
			const message = "Helm 4 allows only a comment after ---"
			return nil, where.fault(valuesFile, crowdedSeparator(text), message, "move the rest to the next line")
		}
		layer, isRead := quick.Values(document)
		if !isRead && yaml.Unmarshal(document, &layer) != nil {
			return nil, notValues(where, valuesFile, manifest.Document{Text: document, Line: line})
		}
		values = manifest.Merge(values, layer)
		// The reader drops the separator that ends a document.
		line += bytes.Count(document, []byte("\n")) + 1
	}
}

// crowdedSeparator returns the first line that has more than a comment after its ---.
func crowdedSeparator(text []byte) int {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		rest, isSeparator := bytes.CutPrefix(line, []byte("---"))
		rest = bytes.TrimSpace(rest)
		if isSeparator && len(rest) > 0 && rest[0] != '#' {
			break
		}
	}
	return number
}
