package helm

import (
	"bytes"
	"context"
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
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// bundle is the bytes of a chart: an archive, or the files of a folder.
type bundle struct {
	place
	// name is the chart's name, if it is known without unpacking.
	name    string
	archive []byte
	files   []*loader.BufferedFile
	// added holds the dependencies that the folder lacked, and sources the remote ones among them.
	added   []*bundle
	sources []model.Source
}

// place says where a chart's files are, for messages.
type place struct {
	label string
	// own marks a folder of the user's, whose path is the label.
	own bool
}

func (p place) below(name string) place { return place{path.Join(p.label, name), p.own} }

// position returns a line of one of the chart's files, or nothing if it is not the user's.
func (p place) position(file string, line int) model.Position {
	if !p.own {
		return model.Position{}
	}
	return model.Position{File: path.Join(p.label, file), Line: line}
}

// fault points to a line of the user's file, and else names the line in the message.
func (p place) fault(file string, line int, message, hint string) *diag.Finding {
	if !p.own {
		message = fmt.Sprintf("%s: %s", model.Position{File: path.Join(p.label, file), Line: line}, message)
	}
	return &diag.Finding{Message: message, Hint: hint, At: p.position(file, line)}
}

func (b *bundle) digest() model.Digest {
	parts := []any{b.label, b.own, b.archive, len(b.files)}
	for _, file := range b.files {
		parts = append(parts, file.Name, file.Data)
	}
	for _, added := range b.added {
		parts = append(parts, added.digest())
	}
	return memo.Key(parts...)
}

// read returns a chart's bytes. dependents are the folders whose file:// dependencies led to it.
func (r *Renderer) read(ctx context.Context, ref Ref, dependents []string) (*bundle, error) {
	if ref.Repo != "" {
		archive, _, err := r.sources.Chart(ctx, ref.Repo, ref.Name, ref.Version)
		return &bundle{place: place{label: ref.Name}, name: ref.Name, archive: archive}, err
	}
	info, err := ref.Space.Stat(ref.Path)
	if err != nil {
		return nil, &diag.Finding{Message: "the chart " + err.Error()}
	}
	if !info.IsDir() {
		archive, err := ref.Space.ReadFile(ref.Path)
		if err != nil {
			return nil, &diag.Finding{Message: "the chart " + err.Error()}
		}
		return &bundle{place: place{label: ref.Path}, archive: archive}, nil
	}
	folder := &bundle{place: place{label: ref.Path, own: ref.Space.Local()}}
	if folder.files, err = readFolder(ref.Space, folder.place); err != nil {
		return nil, asFault(err)
	}
	return folder, r.addDependencies(ctx, ref.Space, folder, dependents)
}

// readFolder is Helm's directory loader, confined to a space.
func readFolder(space *workspace.Space, folder place) ([]*loader.BufferedFile, error) {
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
			return &diag.Finding{Message: fmt.Sprintf("%s is larger than Helm's limit of %d MiB for a file of a chart", name, MaxFileSize>>20), Hint: ignoreHint}
		case size > MaxChartSize:
			return &diag.Finding{Message: fmt.Sprintf("the chart %s is larger than the limit of %d MiB", dir, MaxChartSize>>20), Hint: ignoreHint}
		}
		files = append(files, &loader.BufferedFile{Name: inside, Data: bytes.TrimPrefix(data, []byte("\uFEFF"))})
		return nil
	})
	return files, err
}

const ignoreHint = "list the files that the chart does not need in its .helmignore"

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

func ignoreRules(space *workspace.Space, folder place) (*ignore.Rules, error) {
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

func findFile(files []*loader.BufferedFile, name string) []byte {
	if i := slices.IndexFunc(files, func(file *loader.BufferedFile) bool { return file.Name == name }); i >= 0 {
		return files[i].Data
	}
	return nil
}
