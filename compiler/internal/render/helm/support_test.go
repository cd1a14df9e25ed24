package helm_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/decode"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/testenv"
)

type files = map[string]string

const chartFile = "apiVersion: v2\nname: web\nversion: 1.0.0\n"

// configMap is five lines long, so what follows it begins on line 6.
const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n"

// repository holds archives by "name version", with the version as it is asked for.
type repository map[string][]byte

func (r repository) Chart(_ context.Context, _, name, version string) ([]byte, string, error) {
	if archive, ok := r[name+" "+version]; ok {
		return archive, version, nil
	}
	return nil, "", &diag.Finding{
		Message: fmt.Sprintf("%s %s is not in the repository", name, version),
		Cause:   model.CauseUnavailable,
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pack(content files) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	writer := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		_ = writer.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(content[name]))})
		must(writer.Write([]byte(content[name])))
	}
	must(0, errors.Join(writer.Close(), zipped.Close()))
	return archive.Bytes()
}

func loadPath(root, path string, sources helm.Sources) (*helm.Chart, error) {
	return loadPathAs(model.Helm3, root, path, sources)
}

func loadPathAs(version model.HelmVersion, root, path string, sources helm.Sources) (*helm.Chart, error) {
	ref := helm.Ref{Space: must(workspace.Open(root)), Path: path, HelmVersion: version}
	return helm.New(sources, new(decode.Decoder)).Load(context.Background(), ref)
}

// writeChart writes the chart "web", with a plain Chart.yaml unless content has one.
func writeChart(t *testing.T, content files) (root string) {
	all := files{"web/Chart.yaml": chartFile}
	for name, text := range content {
		all["web/"+name] = text
	}
	return testenv.WriteFiles(t, all)
}

func folderChart(t *testing.T, content files) *helm.Chart {
	return must(loadPath(writeChart(t, content), "web", nil))
}

func folderChartAs(t *testing.T, version model.HelmVersion, content files) *helm.Chart {
	return must(loadPathAs(version, writeChart(t, content), "web", nil))
}

func remoteChart(archive []byte) *helm.Chart { return remoteChartAs(model.Helm3, archive) }

func remoteChartAs(version model.HelmVersion, archive []byte) *helm.Chart {
	ref := helm.Ref{Repo: "https://charts.example.com", Name: "web", Version: "1.0.0", HelmVersion: version}
	return must(helm.New(repository{"web 1.0.0": archive}, new(decode.Decoder)).Load(context.Background(), ref))
}

func release(values string) helm.Release {
	decoded := must(manifest.Decode(manifest.Document{Text: []byte(values), Line: 1}))
	return helm.Release{
		Name:         "demo",
		Namespace:    "apps",
		Values:       manifest.Map(decoded),
		Capabilities: helm.Capabilities{Kubernetes: "1.32.8"},
	}
}

func render(t testing.TB, chart *helm.Chart, release helm.Release) *helm.Output {
	t.Helper()
	output, err := chart.Render(t.Context(), release)
	if err != nil {
		t.Fatal(describe(err))
	}
	return output
}

func names(output *helm.Output) []string {
	var all []string
	for _, resource := range output.Resources {
		all = append(all, resource.Name)
	}
	slices.Sort(all)
	return all
}

func data(output *helm.Output) map[string]string {
	return manifest.StringMap(output.Resources[0].Body(), "data")
}

// describe writes each fault in err as "place: message (hint)".
func describe(err error) string {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var lines []string
		for _, each := range joined.Unwrap() {
			lines = append(lines, describe(each))
		}
		return strings.Join(lines, "\n")
	}
	text := fmt.Sprintf("not a fault: %v", err)
	if failure, ok := errors.AsType[*helm.ValueError](err); ok {
		text = fmt.Sprintf("values.%s: %s (%s)", failure.Path, failure.Message, failure.Hint)
	} else if failure, ok := errors.AsType[*diag.Finding](err); ok {
		text = fmt.Sprintf("%s: %s (%s)", failure.At, failure.Message, failure.Hint)
	}
	return strings.TrimPrefix(strings.TrimSuffix(text, " ()"), ": ")
}
