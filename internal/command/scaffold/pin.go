package scaffold

import (
	"cmp"
	"encoding/json"
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"

	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/setup"
)

// Pin names one garboard for good, as a branch would not.
type Pin struct {
	// Repo is a git URL, or OWNER/NAME on GitHub. Empty means setup.DefaultRepo.
	Repo string
	// Ref is a full commit or a release's tag. It is empty if neither is known.
	Ref string
	// Abbreviated is the start of the commit, if no more is known.
	Abbreviated string
	// Modified says that the program has changes which Ref lacks.
	Modified bool
}

var (
	fullCommit    = regexp.MustCompile(`^[0-9a-f]{40}$`)
	releaseTag    = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[\w.-]+)?$`)
	pseudoVersion = regexp.MustCompile(`[.-]\d{14}-([0-9a-f]{12})$`)
	ownerAndName  = regexp.MustCompile(`^[\w-]+/[\w.-]+$`)
	// plainURL needs no escape in YAML or in a shell's quotes.
	plainURL = regexp.MustCompile(`^[\w.@:/%~+-]+$`)
)

// PinOf returns the commit that a program was built from.
func PinOf(info *debug.BuildInfo) Pin {
	var pin Pin
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			pin.Ref = setting.Value
		case "vcs.modified":
			pin.Modified = setting.Value == "true"
		}
	}
	pin.Ref = cmp.Or(pin.Ref, downloadedCommit(info.Main))

	switch version := info.Main.Version; {
	case fullCommit.MatchString(pin.Ref):
		return pin
	case pseudoVersion.MatchString(version):
		// GitHub and `git fetch` take neither this version nor the twelve digits in it.
		return Pin{Abbreviated: pseudoVersion.FindStringSubmatch(version)[1]}
	case releaseTag.MatchString(version):
		return Pin{Ref: version}
	}
	return Pin{}
}

// downloadedCommit returns the commit that `go install MODULE@VERSION` noted in the module cache, or "".
func downloadedCommit(main debug.Module) string {
	cache := cmp.Or(os.Getenv("GOMODCACHE"), filepath.Join(build.Default.GOPATH, "pkg", "mod"))
	text, _ := os.ReadFile(filepath.Join(cache, "cache", "download", main.Path, "@v", main.Version+".info"))
	var note struct{ Origin struct{ Hash string } }
	_ = json.Unmarshal(text, &note)
	return note.Origin.Hash
}

// check returns the repository's URL, without credentials.
func (p Pin) check() (string, error) {
	if p.Ref != "" && !fullCommit.MatchString(p.Ref) && !releaseTag.MatchString(p.Ref) {
		return "", refusal.Errorf("--garboard-ref takes all 40 digits of a commit, or a tag such as v1.2.3; " +
			"a branch would let the pipelines change without a review")
	}
	repo := cmp.Or(p.Repo, setup.DefaultRepo)
	if ownerAndName.MatchString(repo) {
		repo = "https://" + gitHubHost + "/" + repo
	}
	repo, ok := gitURL(repo)
	if !ok || !plainURL.MatchString(repo) {
		return "", refusal.Errorf("--garboard-repo takes a git URL, such as " +
			"https://git.example.com/acme/garboard.git, or OWNER/NAME on GitHub")
	}
	return repo, nil
}

// steps returns what the user must do before the hook and CI can run this garboard.
func (p Pin) steps() []string {
	const replace = "Replace " + setup.PlaceholderRef + " in the hook and CI files with "
	var steps []string
	switch {
	case p.Abbreviated != "":
		steps = append(steps, replace+"all 40 digits of garboard's commit "+p.Abbreviated+".")
	case p.Ref == "":
		steps = append(steps, replace+"a full commit of garboard, as --garboard-ref does.\n"+
			"     This program does not know its own; one that is built in a clone, with -buildvcs=true, does.")
	case p.Modified:
		steps = append(steps, "This program was built from "+p.Ref+" with uncommitted changes,\n"+
			"     which the hook and CI will lack. If they matter, commit them and put that commit in the files.")
	}
	if p.Repo == "" {
		steps = append(steps, "Push garboard to a repository of your own, and name that in the hook and CI files,\n"+
			"     as --garboard-repo does. Nothing is published at "+setup.DefaultRepo+".")
	}
	return steps
}
