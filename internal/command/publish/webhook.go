package publish

import (
	"fmt"
	"path"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
	"github.com/garboard/garboard/internal/words"
)

// checkWebhook warns if a webhook cannot list all that changes, and an Application that changes would trust its list.
// It compares with the fleet's branch, since a squashed pull request is one commit there.
func (c *checkout) checkWebhook(base published, next objects.Hash) ([]model.Diagnostic, error) {
	if !base.marked {
		return nil, nil
	}
	changes, err := objects.Changes(c.draft, base.folder, next)
	if err != nil || len(changes) <= argo.MostWebhookFiles {
		return nil, err
	}
	changedFolders := map[string]bool{}
	for _, change := range changes {
		changedFolders[path.Dir(change.Path)] = true
	}

	reader := hydrated.NewReader(c.draft)
	var trusting []string
	for _, application := range applicationsWithPaths(reader.Tree(base.folder)) {
		if changedFolders[application.SourceFolder()] {
			trusting = append(trusting, application.Name)
		}
	}
	if len(trusting) == 0 {
		return nil, reader.Err()
	}
	const message = "this changes %d files, and GitHub's webhook lists %d, so Argo CD may keep the old manifests of %s"
	return []model.Diagnostic{c.warning(ruleid.WebhookLimit,
		fmt.Sprintf(message, len(changes), argo.MostWebhookFiles, words.List(trusting)),
		"publish it in parts, with --cluster or --stage; "+
			"or afterwards run `argocd app get NAME --hard-refresh` for each, parents first",
	)}, reader.Err()
}

// applicationsWithPaths returns the generated Applications that have manifest-generate-paths, parents first.
func applicationsWithPaths(folder *hydrated.Tree) []*hydrated.File {
	var holders []string
	for _, hub := range folder.Hubs() {
		holders = append(holders, tree.Hub(hub))
	}
	for _, cluster := range folder.Clusters() {
		holders = append(holders, tree.Apps(cluster))
	}
	var applications []*hydrated.File
	for _, holder := range holders {
		for _, file := range folder.FilesMentioning(holder, argo.GeneratePathsAnnotation) {
			if file.IsApplication() {
				applications = append(applications, file)
			}
		}
	}
	return applications
}
