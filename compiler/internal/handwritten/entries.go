package handwritten

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
)

// entry is something that a person may apply by hand: a file, a kustomization or a chart.
type entry struct {
	// name is the file, or the folder.
	name      string
	tool      model.Tool
	resources []model.Resource
	err       error
	// partOf is the kustomization that failed to build, if this is one of its bases.
	partOf string
	// hasVariables is set when stand-ins have taken the place of a shell's variables.
	hasVariables bool
	rootChart
}

// findEntries returns the entries that hold anything of Argo CD's, sorted.
func (r *reader) findEntries(ctx context.Context) []*entry {
	folders := &layout{
		space:          r.Space,
		kustomizations: map[string][]string{},
		bases:          map[string][]string{},
		commented:      map[string]string{},
		charts:         map[string]bool{},
		inflated:       map[string]bool{},
	}
	wanted := map[string]bool{}
	for i, name := range r.paths {
		for _, file := range slices.DeleteFunc(r.filesOf(name), r.Config.Excludes) {
			wanted[file] = true
			folders.scanUpward(path.Dir(file), r.all[i].top)
		}
	}
	var entries []*entry
	seen := map[string]bool{}
	pending := r.withConfiguredRoots(folders.entries(slices.Sorted(maps.Keys(wanted))))
	r.argoCDs.named = folders.argoReleases
	r.argoCDs.charts = folders.argoCharts
	for len(pending) > 0 && ctx.Err() == nil {
		pending = r.readEntries(ctx, folders, pending)
		entries = append(entries, pending...)
		pending = basesOfFailed(folders, pending, seen)
	}
	slices.SortStableFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.tool, b.tool))
	})
	entries = slices.DeleteFunc(entries, func(each *entry) bool {
		return len(each.resources) == 0 && each.err == nil && !each.isIdle
	})
	r.folders = folders
	return r.withoutIdleCharts(r.withoutTemplates(r.withoutSamples(entries)))
}

// basesOfFailed returns the bases, not yet seen, of the kustomizations that failed to build.
// Reading those by themselves keeps one missing base from hiding the Applications in the others.
func basesOfFailed(folders *layout, entries []*entry, seen map[string]bool) []*entry {
	var bases []*entry
	for _, each := range entries {
		if each.tool != model.Kustomize || each.err == nil || len(each.resources) > 0 {
			continue
		}
		for _, base := range folders.unpatchedBases(each.name) {
			if !seen[base.name] {
				seen[base.name] = true
				base.partOf = cmp.Or(each.partOf, each.name)
				bases = append(bases, base)
			}
		}
	}
	return bases
}

// filesOf returns the files at a path that may be manifests.
func (r *reader) filesOf(name string) []string {
	if info, err := r.Space.Stat(name); err != nil || !info.IsDir() {
		return []string{name}
	}
	var files []string
	err := r.Space.Walk(name, func(name string, isDir bool) error {
		base := path.Base(name)
		if isDir && isSkippedFolder(location{r.Space, name}) {
			return fs.SkipDir
		}
		if !isDir && (isManifestName(strings.ToLower(base)) || isKustomization(base)) {
			files = append(files, name)
		}
		return nil
	})
	if err != nil {
		report(r.Collector, &diag.Finding{Rule: ruleid.NotChecked, Message: err.Error()}, model.Resource{}, nil)
	}
	return files
}

var (
	// mayHoldChecked finds, without parsing, the text that may hold an object that isCheckedAlone accepts.
	mayHoldChecked = anyOf(`argoproj\.io/`, `argocd-(cm|rbac-cm|apps)`, `kind"?:\s*["']?(Secret\b|App)`)
	// mayHoldArgo is stricter, since a match causes a whole kustomization or chart to be rendered.
	mayHoldArgo = anyOf(`kind"?:\s*["']?(Application|ApplicationSet|AppProject)\b`,
		`name: *["']?argocd-apps\b`,
		`argocd\.argoproj\.io/secret-type`,
		`name"?:\s*["']?argocd-(rbac-)?cm\b`)
	argoKind     = regexp.MustCompile(`(?m)^(?:\s*"kind"|kind)\s*:\s*["']?(Application|ApplicationSet|AppProject)\b`)
	templateLine = regexp.MustCompile(`(?m)^\s*(\{\{-? *(if|range|with|end|define)\b|\{%|%\{|#@)`)
)

// patterns are alternatives. Apart, each is searched for by its first letters, which is many times faster.
type patterns []*regexp.Regexp

func anyOf(expressions ...string) (all patterns) {
	for _, expression := range expressions {
		all = append(all, regexp.MustCompile(expression))
	}
	return all
}

func (p patterns) Match(text []byte) bool {
	return slices.ContainsFunc(p, func(each *regexp.Regexp) bool { return each.Match(text) })
}

// isSkippedFolder reports whether a folder holds dependencies or garboard's own output.
func isSkippedFolder(folder location) bool {
	base := path.Base(folder.name)
	return base == "node_modules" || base == ".terraform" || folder.join(tree.Marker).exists()
}
