package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/ignore"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/workspace"
)

// readFolder is Helm's directory loader, confined to a space.
func readFolder(space *workspace.Space, folder location) ([]*loader.BufferedFile, error) {
	dir := folder.label
	if _, err := space.Stat(path.Join(dir, "Chart.yaml")); errors.Is(err, fs.ErrNotExist) {
		return nil, missingChartFile(space, dir)
	}
	rules, err := ignoreRules(space, folder)
	if err != nil {
		return nil, err
	}

	var files []*loader.BufferedFile
	size := 0
	err = space.Walk(dir, func(name string, isDir bool) error {
		inside := strings.TrimPrefix(name, dir+"/")
		if rules.Ignore(inside, entryKind{isDir: isDir}) {
			return fs.SkipDir
		}
		if isDir {
			return nil
		}
		data, err := space.ReadFile(name)
		size += len(data)
		switch {
		case err != nil:
			return err
		case len(data) > MaxFileSize:
			return tooLarge("%s is larger than Helm's limit of %d MiB for a file of a chart", name, MaxFileSize>>20)
		case size > MaxChartSize:
			return tooLarge("the chart %s is larger than the limit of %d MiB", dir, MaxChartSize>>20)
		}
		files = append(files, &loader.BufferedFile{Name: inside, Data: bytes.TrimPrefix(data, []byte("\uFEFF"))})
		return nil
	})
	return files, err
}

func tooLarge(format string, args ...any) error {
	return &diag.Finding{
		Message: fmt.Sprintf(format, args...),
		Hint:    "list the files that the chart does not need in its .helmignore",
	}
}

func missingChartFile(space *workspace.Space, dir string) error {
	failure := &diag.Finding{Message: dir + " is not a Helm chart: it has no Chart.yaml"}
	entries, _ := space.ReadDir(dir)
	for _, entry := range entries {
		if slices.Contains([]string{"chart.yaml", "chart.yml"}, strings.ToLower(entry.Name())) {
			failure.Hint = fmt.Sprintf("rename %s to Chart.yaml, the only name that Helm reads", entry.Name())
		}
	}
	return failure
}

func ignoreRules(space *workspace.Space, folder location) (*ignore.Rules, error) {
	data, err := space.ReadFile(path.Join(folder.label, ignore.HelmIgnore))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules, err := ignore.Parse(bytes.NewReader(data))
	if err != nil {
		return nil, folder.fault(ignore.HelmIgnore, 0, "Helm cannot read a pattern: "+err.Error(), "")
	}
	rules.AddDefaults()
	return rules, nil
}

// entryKind answers the one question that Helm's ignore rules ask of a file.
type entryKind struct {
	fs.FileInfo
	isDir bool
}

func (k entryKind) IsDir() bool { return k.isDir }
