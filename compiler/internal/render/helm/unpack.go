package helm

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// parsedChart is one parsed chart. Its chart has no subcharts attached and is never changed.
type parsedChart struct {
	location
	chart     *chart.Chart
	subcharts []*parsedChart
	// defaultsText is values.yaml, with its comments.
	defaultsText []byte
}

// unpacker holds nested archives to one limit, where Helm gives each its own.
type unpacker struct {
	version model.HelmVersion
	size    int64
	depth   int
}

func (u *unpacker) bundle(b *bundle) (*parsedChart, error) {
	u.depth++
	defer func() { u.depth-- }()
	if u.depth > MaxSubchartDepth {
		message := fmt.Sprintf("subcharts nest deeper than the limit of %d levels", MaxSubchartDepth)
		return nil, &diag.Finding{Message: message}
	}

	files, err := u.files(b)
	if err != nil {
		return nil, err
	}
	files, vendored := partition(b.location, files)
	parsed := &parsedChart{location: b.location, defaultsText: findFile(files, valuesFile)}
	if u.version == model.Helm4 {
		parsed.chart, err = loadFiles4(b.location, files)
	} else {
		parsed.chart, err = loadFiles(b.location, files)
	}
	if err != nil {
		return nil, err
	}

	for _, each := range append(vendored, b.fetched...) {
		subchart, err := u.bundle(each)
		if err != nil {
			return nil, err
		}
		parsed.subcharts = append(parsed.subcharts, subchart)
	}
	return parsed, nil
}

func (u *unpacker) files(b *bundle) ([]*loader.BufferedFile, error) {
	if b.files != nil {
		return b.files, nil
	}
	refuse := func(reason string) error {
		return &diag.Finding{Message: fmt.Sprintf("the chart archive %s %s", b.label, reason)}
	}

	// Measure before unpacking. That holds nothing in memory, and counts the tar headers, which Helm does not.
	stream, err := gzip.NewReader(bytes.NewReader(b.archive))
	if err != nil {
		return nil, refuse("is not a .tgz file")
	}
	size, _ := io.CopyN(io.Discard, stream, MaxChartSize-u.size+1)
	u.size += size
	if u.size > MaxChartSize {
		return nil, refuse(fmt.Sprintf("unpacks to more than the limit of %d MiB", MaxChartSize>>20))
	}

	files, err := loader.LoadArchiveFiles(bytes.NewReader(b.archive))
	switch {
	case err == nil:
		// Helm reads each file into a buffer of up to twice its size, and the chart is held for the whole run.
		for _, file := range files {
			file.Data = bytes.Clone(file.Data)
		}
		return files, nil
	case strings.Contains(err.Error(), "maximum file size"):
		return nil, refuse(fmt.Sprintf("holds a file larger than Helm's limit of %d MiB", MaxFileSize>>20))
	case strings.Contains(err.Error(), "illegally"), strings.Contains(err.Error(), "base directory"):
		return nil, refuse("has an entry that lies outside the chart's folder")
	}
	return nil, refuse("is damaged: " + strings.TrimPrefix(err.Error(), "archive/tar: "))
}

// partition separates a chart's own files from its subcharts. It sorts these,
// which Helm's loader leaves in map order.
func partition(parent location, files []*loader.BufferedFile) (own []*loader.BufferedFile, subcharts []*bundle) {
	found := map[string]*bundle{}
	for _, file := range files {
		below, isSubchart := strings.CutPrefix(file.Name, "charts/")
		name, inside, isFolder := strings.Cut(below, "/")
		switch {
		case !isSubchart || path.Ext(file.Name) == ".prov":
			own = append(own, file)
		case strings.IndexAny(name, "_.") == 0:
			// Helm skips these.
		case isFolder:
			if found[name] == nil {
				found[name] = &bundle{location: parent.below("charts/" + name)}
			}
			found[name].files = append(found[name].files, &loader.BufferedFile{Name: inside, Data: file.Data})
		default:
			found[name] = &bundle{location: location{label: path.Join(parent.label, file.Name)}, archive: file.Data}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		subcharts = append(subcharts, found[name])
	}
	return own, subcharts
}

// loadFiles is Helm's loader, with its failures put at their lines.
func loadFiles(where location, files []*loader.BufferedFile) (*chart.Chart, error) {
	loaded, err := loader.LoadFiles(files)
	if err == nil {
		return loaded, nil
	}

	rest, unreadable := strings.CutPrefix(err.Error(), "cannot load ")
	if !unreadable {
		if findFile(files, "Chart.yaml") == nil {
			return nil, &diag.Finding{Message: where.label + " is not a Helm chart: it has no Chart.yaml"}
		}
		reason := strings.NewReplacer("validation: ", "", "chart.metadata.", "").Replace(err.Error())
		return nil, where.fault("Chart.yaml", 1, "the chart is not valid: "+reason, "")
	}

	name, _, _ := strings.Cut(rest, ":")
	document := manifest.Document{Text: findFile(files, name), Line: 1}
	if _, field, ok := strings.Cut(rest, "Go struct field "); ok {
		field, _, _ = strings.Cut(field, " ")
		steps := strings.Split(field, ".")[1:]
		line, _ := document.Locate(steps)
		return nil, where.fault(name, line, strings.Join(steps, ".")+" has the wrong type", "")
	}
	return nil, notValues(where, name, document)
}

// notValues says why a document of a chart's file gives no keys and values.
func notValues(where location, name string, document manifest.Document) error {
	_, cause := manifest.Decode(document)
	if failure, ok := errors.AsType[*manifest.Error](cause); ok {
		return where.fault(name, failure.Line, failure.Message, "")
	}
	return where.fault(name, document.FirstLine(), "the file must hold a map of keys and values", "")
}
