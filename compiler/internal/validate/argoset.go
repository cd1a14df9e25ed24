package validate

import "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

func applicationSetSpec() schema {
	metadata := object(props{"name namespace": text(), "labels annotations": mapOf(text()), "finalizers": texts()})
	template := object(props{"metadata!": metadata, "spec!": applicationSpec()})

	simple := simpleGenerators(template)
	// The CRD leaves a matrix or merge inside another unchecked.
	nested := props{"generators!": listOf(object(simple, props{"matrix merge": anything()})), "template": template}
	combining := props{"matrix": object(nested), "merge": object(nested, props{"mergeKeys!": texts()})}

	step := object(props{
		"maxUpdate":        intOrText(),
		"matchExpressions": listOf(object(props{"key operator": text(), "values": texts()})),
	})
	strategy := object(props{"type deletionOrder": text(), "rollingSync": object(props{"steps": listOf(step)})})
	ignoredDifference := object(props{"name": text(), "jqPathExpressions jsonPointers": texts()})
	syncModes := []apiextensions.JSON{"create-only", "create-update", "create-delete", "sync"}

	return object(props{
		"generators!":                     listOf(object(simple, combining)),
		"template!":                       template,
		"templatePatch":                   text(),
		"goTemplate applyNestedSelectors": boolean(),
		"goTemplateOptions":               texts(),
		"ignoreApplicationDifferences":    listOf(ignoredDifference),
		"preservedFields":                 object(props{"labels annotations": texts()}),
		"strategy":                        strategy,
		"syncPolicy": object(props{
			"preserveResourcesOnDeletion": boolean(),
			"applicationsSync":            {Type: "string", Enum: syncModes},
		}),
	})
}

// simpleGenerators returns the generators that hold no others.
func simpleGenerators(template schema) props {
	selector := object(props{
		"matchLabels":      mapOf(text()),
		"matchExpressions": listOf(object(props{"key! operator!": text(), "values": texts()})),
	})
	common := props{"template": template, "values": mapOf(text())}
	polled := props{"requeueAfterSeconds": integer()}
	paths := listOf(object(props{"path!": text(), "exclude": boolean()}))

	git := props{"repoURL! revision! pathParamPrefix": text(), "directories files": paths}
	decision := props{"configMapRef! name": text(), "labelSelector": selector}
	plugin := props{"configMapRef!": textFields("name!"), "input": object(props{"parameters": mapOf(anything())})}
	list := props{"elements": listOf(anything()), "elementsYaml": text(), "template": template}
	return props{
		"selector":                selector,
		"list":                    object(list),
		"clusters":                object(common, props{"selector": selector, "flatList": boolean()}),
		"git":                     object(common, polled, git),
		"clusterDecisionResource": object(common, polled, decision),
		"plugin":                  object(common, polled, plugin),
		"pullRequest":             object(common, polled, pullRequestProviders()),
		"scmProvider":             object(common, polled, repositoryProviders()),
	}
}

func secretRef() schema { return textFields("secretName! key!") }

func privateCA() props {
	return props{"insecure": boolean(), "caRef": textFields("configMapName! key!")}
}

func bitbucketLogin() props {
	return props{
		"basicAuth":   object(props{"username!": text(), "passwordRef!": secretRef()}),
		"bearerToken": object(props{"tokenRef!": secretRef()}),
	}
}

func pullRequestProviders() props {
	common := props{"labels": texts(), "tokenRef": secretRef()}
	return props{
		"continueOnRepoNotFoundError": boolean(),

		"filters":         listOf(textFields("branchMatch targetBranchMatch titleMatch")),
		"azuredevops":     object(common, props{"api organization! project! repo!": text()}),
		"bitbucket":       object(bitbucketLogin(), props{"api owner! repo!": text()}),
		"bitbucketServer": object(bitbucketLogin(), privateCA(), props{"api! project! repo!": text()}),
		"gitea":           object(common, props{"api! owner! repo!": text(), "insecure": boolean()}),
		"github":          object(common, props{"api appSecretName owner! repo!": text()}),
		"gitlab":          object(common, privateCA(), props{"api project! pullRequestState": text()}),
	}
}

func repositoryProviders() props {
	common := props{"allBranches": boolean()}
	token := props{"tokenRef": secretRef()}
	filter := props{"branchMatch labelMatch repositoryMatch": text(), "pathsExist pathsDoNotExist": texts()}
	azure := props{"api organization! teamProject!": text(), "accessTokenRef!": secretRef()}
	gitea := props{"api! owner!": text(), "excludeArchivedRepos insecure": boolean()}
	github := props{"api appSecretName organization!": text(), "excludeArchivedRepos": boolean()}
	gitlab := props{
		"api group! topic": text(),
		"includeArchivedRepos includeSharedProjects includeSubgroups": boolean(),
	}
	return props{
		"cloneProtocol":   text(),
		"filters":         listOf(object(filter)),
		"awsCodeCommit":   object(common, props{"region role": text(), "tagFilters": listOf(textFields("key! value"))}),
		"azureDevOps":     object(common, azure),
		"bitbucket":       object(common, props{"owner! user!": text(), "appPasswordRef!": secretRef()}),
		"bitbucketServer": object(common, bitbucketLogin(), privateCA(), props{"api! project!": text()}),
		"gitea":           object(common, token, gitea),
		"github":          object(common, token, github),
		"gitlab":          object(common, token, privateCA(), gitlab),
	}
}
