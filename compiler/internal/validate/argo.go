package validate

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
)

type schema = apiextensions.JSONSchemaProps

// props are the fields of an object. A key may name several, separated by spaces, and "!" marks one as required.
type props map[string]schema

func object(groups ...props) schema {
	result := schema{Type: "object", Properties: map[string]schema{}}
	for _, group := range groups {
		for _, names := range slices.Sorted(maps.Keys(group)) {
			for name := range strings.FieldsSeq(names) {
				name, required := strings.CutSuffix(name, "!")
				result.Properties[name] = group[names]
				if required {
					result.Required = append(result.Required, name)
				}
			}
		}
	}
	return result
}

func listOf(item schema) schema {
	return schema{Type: "array", Items: &apiextensions.JSONSchemaPropsOrArray{Schema: &item}}
}

func mapOf(value schema) schema {
	values := &apiextensions.JSONSchemaPropsOrBool{Allows: true, Schema: &value}
	return schema{Type: "object", AdditionalProperties: values}
}

func text() schema      { return schema{Type: "string"} }
func texts() schema     { return listOf(text()) }
func boolean() schema   { return schema{Type: "boolean"} }
func integer() schema   { return schema{Type: "integer", Format: "int64"} }
func intOrText() schema { return schema{XIntOrString: true} }
func anything() schema  { return schema{XPreserveUnknownFields: new(true)} }
func anyObject() schema { return schema{Type: "object", XPreserveUnknownFields: new(true)} }

// textFields is an object whose fields are all strings.
func textFields(names string) schema { return object(props{names: text()}) }

// argoSchema describes the kinds of Argo CD 3.5, for input that lacks their CRDs. It gives nil for other kinds.
func argoSchema(apiVersion, kind string) *schema {
	if apiVersion != "argoproj.io/v1alpha1" {
		return nil
	}
	var body props
	switch kind {
	case "Application":
		body = props{"spec!": applicationSpec(), "operation": operation()}
	case "AppProject":
		body = props{"spec!": projectSpec()}
	case "ApplicationSet":
		body = props{"spec!": applicationSetSpec()}
	default:
		return nil
	}
	return new(object(body, props{"apiVersion kind": text(), "metadata!": {Type: "object"}, "status": anyObject()}))
}

func applicationSpec() schema {
	syncPath := schema{Type: "string", MinLength: new(int64(1)), Pattern: `^.{2,}|[^./]$`}
	return object(props{
		"project!":             text(),
		"destination!":         destination(),
		"source":               source(),
		"sources":              listOf(source()),
		"info":                 listOf(textFields("name! value!")),
		"revisionHistoryLimit": integer(),
		"ignoreDifferences": listOf(object(props{
			"group kind! name namespace": text(), "jqPathExpressions jsonPointers managedFieldsManagers": texts(),
		})),
		"sourceHydrator": object(props{
			"drySource!":  object(sourceTools(), props{"repoURL! path! targetRevision!": text()}),
			"syncSource!": object(props{"repoURL targetBranch!": text(), "path!": syncPath}),
			"hydrateTo":   textFields("targetBranch!"),
		}),
		"syncPolicy": object(props{
			"automated":                object(props{"enabled prune selfHeal allowEmpty": boolean()}),
			"managedNamespaceMetadata": object(props{"labels annotations": mapOf(text())}),
			"retry":                    retry(),
			"syncOptions":              texts(),
		}),
	})
}

func destination() schema { return textFields("server name namespace") }

func retry() schema {
	return object(props{
		"limit":   integer(),
		"refresh": boolean(),
		"backoff": object(props{"duration maxDuration": text(), "factor": integer()}),
	})
}

func source() schema {
	return object(sourceTools(), props{"repoURL! path chart targetRevision tagPrefix ref name": text()})
}

func sourceTools() props {
	variables := listOf(object(props{"name! value!": text(), "code": boolean()}))
	return props{
		"directory": object(props{
			"include exclude": text(),
			"recurse":         boolean(),
			"jsonnet":         object(props{"extVars tlas": variables, "libs": texts()}),
		}),
		"helm": object(props{
			"releaseName namespace kubeVersion version values":                                text(),
			"ignoreMissingValueFiles passCredentials skipCrds skipSchemaValidation skipTests": boolean(),

			"valueFiles apiVersions": texts(),
			"valuesObject":           anyObject(),
			"parameters":             listOf(object(props{"name value": text(), "forceString": boolean()})),
			"fileParameters":         listOf(textFields("name path")),
		}),
		"kustomize": object(props{
			"namePrefix nameSuffix namespace kubeVersion version":                text(),
			"commonAnnotationsEnvsubst forceCommonAnnotations forceCommonLabels": boolean(),
			"ignoreMissingComponents labelIncludeTemplates labelWithoutSelector": boolean(),

			"apiVersions components images":  texts(),
			"commonAnnotations commonLabels": mapOf(text()),
			"replicas":                       listOf(object(props{"name!": text(), "count!": intOrText()})),
			"patches": listOf(object(props{
				"patch path": text(),
				"options":    mapOf(boolean()),
				"target":     textFields("group version kind name namespace labelSelector annotationSelector"),
			})),
		}),
		"plugin": object(props{
			"name":       text(),
			"env":        listOf(textFields("name! value!")),
			"parameters": listOf(object(props{"name string": text(), "array": texts(), "map": mapOf(text())})),
		}),
	}
}

func operation() schema {
	return object(props{
		"info":        listOf(textFields("name! value!")),
		"initiatedBy": object(props{"username": text(), "automated": boolean()}),
		"retry":       retry(),
		"sync": object(props{
			"autoHealAttemptsCount":           integer(),
			"dryRun prune":                    boolean(),
			"manifests revisions syncOptions": texts(),
			"resources":                       listOf(textFields("group kind! name! namespace")),
			"revision":                        text(),
			"source":                          source(),
			"sources":                         listOf(source()),
			"syncStrategy":                    object(props{"apply hook": object(props{"force": boolean()})}),
		}),
	})
}

func projectSpec() schema {
	orphanedResources := object(props{"warn": boolean(), "ignore": listOf(textFields("group kind name"))})
	signaturePolicy := object(props{
		"repos!": listOf(textFields("url!")),
		"gpg!":   object(props{"mode!": text(), "keys!": texts()}),
	})
	return object(props{
		"clusterResourceWhitelist clusterResourceBlacklist":     listOf(textFields("group! kind! name")),
		"namespaceResourceWhitelist namespaceResourceBlacklist": listOf(textFields("group! kind!")),

		"description":                     {Type: "string", MaxLength: new(int64(255))},
		"sourceRepos sourceNamespaces":    texts(),
		"destinations":                    listOf(destination()),
		"destinationServiceAccounts":      listOf(textFields("server! namespace defaultServiceAccount!")),
		"permitOnlyProjectScopedClusters": boolean(),
		"orphanedResources":               orphanedResources,
		"signatureKeys":                   listOf(textFields("keyID!")),
		"sourceIntegrity":                 object(props{"git!": object(props{"policies!": listOf(signaturePolicy)})}),
		"roles": listOf(object(props{
			"name! description": text(),
			"groups policies":   texts(),
			"jwtTokens":         listOf(object(props{"iat! exp": integer(), "id": text()})),
		})),
		"syncWindows": listOf(object(props{
			"kind schedule duration timeZone description": text(),
			"applications clusters namespaces":            texts(),
			"andOperator manualSync syncOverrun":          boolean(),
		})),
	})
}
