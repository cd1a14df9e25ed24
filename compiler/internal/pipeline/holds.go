package pipeline

import (
	"crypto/sha256"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/tree"
)

// excuseHeld makes warnings of the errors in what is held, and marks the holds that have one.
func (c *compilation) excuseHeld() {
	if len(c.Fleet.Holds) == 0 {
		return
	}
	c.Fleet.Holds = slices.Clone(c.Fleet.Holds)
	holds := map[addonKey]*model.Hold{}
	for i, hold := range c.Fleet.Holds {
		holds[addonKey{hold.Cluster, hold.Addon}] = &c.Fleet.Holds[i]
	}
	hubs := map[string]bool{}
	for _, cluster := range c.spec.Clusters {
		hubs[cluster.Hub] = true
	}

	c.Collector.Excuse(func(cluster, addon string) bool {
		clusters := []string{cluster}
		switch {
		case addon == "" && (cluster == "" || hubs[cluster]):
			// A hub's hold covers its addons, but not its projects or its spokes' Applications.
			return false
		case cluster == "":
			clusters = namesOf(c.spec.Clusters)
		}

		var covering []*model.Hold
		for _, name := range clusters {
			hold := holds[addonKey{name, ""}]
			if hold == nil {
				hold = holds[addonKey{name, addon}]
			}
			covering = append(covering, hold)
		}
		if len(covering) == 0 || slices.Contains(covering, nil) {
			return false
		}
		for _, hold := range covering {
			hold.Failed = true
		}
		return true
	})
}

func namesOf(clusters []*fleet.ClusterSpec) []string {
	var names []string
	for _, cluster := range clusters {
		names = append(names, cluster.Name)
	}
	return names
}

// handOnOrKeep hands on a folder of a cluster or, with no cluster, of a hub. One that a hold bears on is kept until
// the end of the run, when all its errors are known.
func (c *compilation) handOnOrKeep(cluster string, application *model.Application) {
	if !c.isHeld(cluster) {
		c.handOnFolder(application)
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.held = append(c.held, application)
}

// isHeld reports whether a hold bears on a cluster or, with no cluster, on any.
func (c *compilation) isHeld(cluster string) bool {
	bearsOn := func(hold model.Hold) bool { return cluster == "" || hold.Cluster == cluster }
	return slices.ContainsFunc(c.spec.Settings.Holds, bearsOn)
}

// handOnHeld hands on the folders that were kept, less all that belongs to a hold with an error.
func (c *compilation) handOnHeld() {
	c.Collector.Excuse(nil)
	for _, hold := range c.Fleet.Holds {
		if hold.Failed {
			c.failedHolds = append(c.failedHolds, hold)
		}
	}
	for _, application := range c.held {
		if slices.ContainsFunc(c.failedHolds, func(hold model.Hold) bool { return isBelow(application.Folder, hold) }) {
			continue
		}
		sound := *application
		if sound.Addon == "" {
			sound.Resources = slices.DeleteFunc(slices.Clone(sound.Resources), func(resource model.Resource) bool {
				return c.deploysFailed(resource.Body())
			})
		}
		c.handOnFolder(&sound)
	}
	c.held = nil
}

func folderOf(hold model.Hold) string {
	if hold.Addon == "" {
		return tree.Cluster(hold.Cluster)
	}
	return tree.Addon(hold.Cluster, hold.Addon)
}

// isBelow reports whether a folder, which may begin with fleet.path, is that of a hold or inside it.
func isBelow(folder string, hold model.Hold) bool {
	return strings.Contains("/"+folder+"/", "/"+folderOf(hold)+"/")
}

// deploysFailed reports whether a manifest is the Application of a hold with an error.
func (r *Run) deploysFailed(body map[string]any) bool {
	folder := manifest.String(body, "spec", "source", "path")
	return slices.ContainsFunc(r.failedHolds, func(hold model.Hold) bool { return isBelow(folder, hold) })
}

// keepFailedFolders leaves the output's folders of the holds with an error as they are.
func (r *Run) keepFailedFolders() {
	for _, hold := range r.failedHolds {
		r.target.plan.Keep(folderOf(hold))
		if hold.Addon == "" {
			r.target.plan.Keep(tree.Hub(hold.Cluster))
		}
	}
}

// withFailedApplications adds to a folder the Applications that the output has there for the holds with an error.
func (r *Run) withFailedApplications(folder tree.Folder) tree.Folder {
	isOfHub := folder.Path == tree.Hub(path.Base(folder.Path))
	mayHoldOne := func(hold model.Hold) bool {
		return folder.Path == tree.Apps(hold.Cluster) || hold.Addon == "" && isOfHub
	}
	if !slices.ContainsFunc(r.failedHolds, mayHoldOne) {
		return folder
	}

	isIndex := func(file model.File) bool { return file.Path == tree.Index }
	files := slices.DeleteFunc(slices.Clone(folder.Files), isIndex)
	dir := filepath.Join(r.target.absolute, filepath.FromSlash(folder.Path))
	// The plan reports a directory that cannot be read.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		isGenerated := slices.ContainsFunc(files, func(file model.File) bool { return file.Path == entry.Name() })
		if isGenerated || !entry.Type().IsRegular() {
			continue
		}
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		body, _ := manifest.Decode(manifest.Document{Text: manifest.Text(data), Line: 1})
		if r.deploysFailed(manifest.Map(body)) {
			files = append(files, tree.TextFile(entry.Name(), data))
		}
	}
	return indexedFolder(folder.Path, files)
}

// indexedFolder returns the folder with some files and an index that lists them all.
func indexedFolder(name string, files []model.File) tree.Folder {
	byPath := func(a, b model.File) int { return strings.Compare(a.Path, b.Path) }
	slices.SortFunc(files, byPath)
	var listed []string
	hash := sha256.New()
	for _, file := range files {
		listed = append(listed, file.Path)
		hash.Write(file.Digest[:])
	}
	files = append(files, tree.TextFile(tree.Index, tree.IndexText(listed)))
	slices.SortFunc(files, byPath)
	return tree.Folder{Path: name, Digest: model.Digest(hash.Sum(nil)), Files: files}
}
