package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/setup"
)

// InitHandWritten writes the hook and CI files for a repository that has no fleet, and returns what it wrote and
// what to do next. Such a repository may have those files already. It then gives the text to add to them.
func InitHandWritten(start Start) (string, error) {
	f, err := look(start)
	if err != nil {
		return "", err
	}
	files, err := f.handWrittenFiles()
	if err != nil {
		return "", err
	}
	toAdd := map[string]string{}
	for _, name := range obstacles(f.Dir, files) {
		if text, isFile := files[name]; isFile {
			toAdd[name] = text
			delete(files, name)
		}
	}
	written, err := create(f.Dir, files)
	if err != nil {
		return "", err
	}

	var text strings.Builder
	if len(written) > 0 {
		fmt.Fprintf(&text, "Wrote:\n  %s\n\n", strings.Join(written, "\n  "))
	}
	for _, name := range slices.Sorted(maps.Keys(toAdd)) {
		fmt.Fprintf(&text, "%s exists, and is left as it is. Add this to it:\n\n%s\n", name, toAdd[name])
	}
	steps := f.Garboard.steps()
	if f.isBelowTop() {
		steps = append(steps, "Move these files to the top of the repository, and give them this folder's path.")
	}
	text.WriteString("Next:\n")
	for i, step := range append(steps, "garboard lint .", "Commit, and make the jobs required checks.") {
		fmt.Fprintf(&text, "  %d. %s\n", i+1, step)
	}
	return text.String(), nil
}

func (f newFleet) handWrittenFiles() (map[string]string, error) {
	repo, err := f.Garboard.check()
	if err != nil {
		return nil, err
	}
	options := setup.Options{Repo: repo, Ref: f.Garboard.Ref, HandWritten: true}
	files := options.PreCommit()
	switch service := f.service(); {
	case service == gitHub:
		options.Action, err = f.action(repo)
		maps.Copy(files, options.GitHub())
	case service == gitLab:
		maps.Copy(files, options.GitLab())
	case f.CI != "auto":
		err = refusal.Errorf("--no-fleet has CI files for github and gitlab; docs/ci.md says what others must run")
	}
	return files, err
}
