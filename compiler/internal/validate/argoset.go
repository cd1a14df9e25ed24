package validate

import "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

func applicationSetSpec() schema {
	template := object(props{
		"metadata!": object(props{"name namespace": text(), "labels annotations": mapOf(text()), "finalizers": texts()}),
		"spec!":     applicationSpec(),
	})
	simple := generators(template)
	// The CRD leaves a matrix or merge inside another unchecked.
	nested := props{"generators!": listOf(object(simple, props{"matrix merge": anything()})), "template": template}
	step := object(props{"maxUpdate": intOrText(), "matchExpressions": listOf(object(props{"key operator": text(), "values": texts()}))})
	return object(props{
		"generators!": listOf(object(simple, props{"matrix": object(nested), "merge": object(nested, props{"mergeKeys!": texts()})})),

		"template!":                       template,
		"templatePatch":                   text(),
		"goTemplate applyNestedSelectors": boolean(),
		"goTemplateOptions":               texts(),
		"ignoreApplicationDifferences":    listOf(object(props{"name": text(), "jqPathExpressions jsonPointers": texts()})),
		"preservedFields":                 object(props{"labels annotations": texts()}),
		"strategy":                        object(props{"type deletionOrder": text(), "rollingSync": object(props{"steps": listOf(step)})}),
		"syncPolicy": object(props{
			"preserveResourcesOnDeletion": boolean(),
			"applicationsSync":            {Type: "string", Enum: []apiextensions.JSON{"create-only", "create-update", "create-delete", "sync"}},
		}),
	})
}

func generators(template schema) props {
	selector := object(props{
		"matchLabels": mapOf(text()), "matchExpressions": listOf(object(props{"key! operator!": text(), "values": texts()})),
	})
	polled := props{"template": template, "values": mapOf(text()), "requeueAfterSeconds": integer()}
	paths := listOf(object(props{"path!": text(), "exclude": boolean()}))
	return props{
		"selector":                selector,
		"list":                    object(props{"elements": listOf(anything()), "elementsYaml": text(), "template": template}),
		"clusters":                object(props{"selector": selector, "flatList": boolean(), "values": mapOf(text()), "template": template}),
		"git":                     object(polled, props{"repoURL! revision! pathParamPrefix": text(), "directories files": paths}),
		"clusterDecisionResource": object(polled, props{"configMapRef! name": text(), "labelSelector": selector}),
		"plugin":                  object(polled, props{"configMapRef!": of("name!"), "input": object(props{"parameters": mapOf(anything())})}),
		"pullRequest":             object(polled, pullRequestProviders()),
		"scmProvider":             object(polled, repositoryProviders()),
	}
}

func secretRef() schema { return of("secretName! key!") }

func privateCA() props { return props{"insecure": boolean(), "caRef": of("configMapName! key!")} }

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

		"filters":         listOf(of("branchMatch targetBranchMatch titleMatch")),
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
	return props{
		"cloneProtocol":   text(),
		"filters":         listOf(object(props{"branchMatch labelMatch repositoryMatch": text(), "pathsExist pathsDoNotExist": texts()})),
		"awsCodeCommit":   object(common, props{"region role": text(), "tagFilters": listOf(of("key! value"))}),
		"azureDevOps":     object(common, props{"api organization! teamProject!": text(), "accessTokenRef!": secretRef()}),
		"bitbucket":       object(common, props{"owner! user!": text(), "appPasswordRef!": secretRef()}),
		"bitbucketServer": object(common, bitbucketLogin(), privateCA(), props{"api! project!": text()}),
		"gitea":           object(common, props{"api! owner!": text(), "excludeArchivedRepos insecure": boolean(), "tokenRef": secretRef()}),
		"github":          object(common, props{"api appSecretName organization!": text(), "excludeArchivedRepos": boolean(), "tokenRef": secretRef()}),
		"gitlab": object(common, privateCA(), props{
			"api group! topic": text(), "includeArchivedRepos includeSharedProjects includeSubgroups": boolean(), "tokenRef": secretRef(),
		}),
	}
}
