package kustomize

// wording is plain words for one of the library's errors. message and hint may use the pattern's groups.
type wording struct{ pattern, message, hint string }

// objectID matches Kind.version.group/name.namespace, and captures the kind and the name.
const objectID = `(\w+)\.[^/\s]+/([^\s"\\]+)\.[^\s.;:"\\]+`

func wordings() []wording {
	return []wording{
		{
			pattern: `already registered id: ` + objectID,
			message: "$1/$2 is included twice",
			hint:    "remove one, or turn the second into a patch",
		},
		{
			pattern: `(?:no resource matches strategic merge patch \\*"|no matches for Id )` + objectID,
			message: "the patch is for $1/$2, which is not among the resources",
			hint:    "its apiVersion, kind, name and namespace must all match",
		},
		{
			pattern: `multiple matches for Id ` + objectID,
			message: "several objects are $1/$2",
			hint:    "give the patch a namespace or a target",
		},
		{
			pattern: `namespace transformation produces ID conflict`,
			message: "two objects of one kind and name end up in the same namespace",
		},
		{
			pattern: `Kind:\\*"(\w+)\\*".*?Name:\\*"([^"\\]+)\\*".* does not exist; cannot merge or replace`,
			message: "there is no $1/$2 to merge with or replace",
			hint:    "its name and namespace must match those in the base; else remove behavior",
		},
		{
			pattern: `Kind:\\*"(\w+)\\*".*?Name:\\*"([^"\\]+)\\*".* exists; .*behavior must be merge or replace`,
			message: "$1/$2 exists already",
			hint:    "add `behavior: merge` or `behavior: replace`",
		},
		{
			pattern: `unable to parse SM or JSON patch`,
			message: "the patch is neither a strategic merge patch nor a list of JSON patch operations",
			hint:    "check its YAML; a strategic merge patch needs kind and metadata.name",
		},
		{
			pattern: `must specify a target for JSON patch`,
			message: "a JSON patch needs a target",
		},
		{
			pattern: `must specify one of patch and path|patch and path can't be set at the same time`,
			message: "a patch needs either patch or path",
		},
		{
			pattern: `Multiple Strategic-Merge Patches in one`,
			message: "a patch with a target must be a single document",
		},
		{
			pattern: `(\w+) operation does not apply: doc is missing ` +
				`(?:from |destination )?(?:path|key): \\*"?([^\s:"\\]+)`,
			message: "the patch cannot $1 $2: there is no such path",
		},
		{
			pattern: `error in (\w+) for path: '([^']*)'`,
			message: "the patch cannot $1 $2: there is no such path",
		},
		{
			pattern: `testing value (\S+) failed`,
			message: "the patch's test of $1 fails",
		},
		{
			pattern: `resource with name (\S+) does not match a config with the following GVK`,
			message: "replicas names $1, but no workload has that name",
		},
		{
			pattern: `nothing selected by ` + objectID,
			message: "the replacement's source, $1/$2, is not among the resources",
		},
		{
			pattern: "fieldPath `([^`]*)` is missing for replacement source",
			message: "the replacement's source has no field $1",
		},
		{
			pattern: `unable to find field \\*"([^"\\]*)\\*" in replacement target`,
			message: "the replacement's target has no field $1",
			hint:    "to add it, set `options: {create: true}`",
		},
		{
			pattern: `options.index (\d+) is out of bounds`,
			message: "the replacement's value has no part with index $1",
		},
		{
			pattern: `invalid literal source`,
			message: "a literal is not written as key=value",
		},
		{
			pattern: `illegally repeats the key .([\w.-]+)`,
			message: "the generator has the key $1 twice",
		},
		{
			pattern: `invalid utf8 bytes`,
			message: "an env file is not UTF-8 text",
		},
		{
			pattern: keyTwice.String(),
			message: "an object has the key $1 twice, which kustomize refuses",
		},
		{
			pattern: `empty item at (\S*)`,
			message: "an object has an empty list item at $1, which kustomize refuses",
		},
		{
			pattern: `missing metadata.name`,
			message: "an object has no metadata.name, which kustomize needs",
		},
		{
			pattern: `missing kind in object|missing Resource metadata`,
			message: "a document has no kind or no metadata",
		},
		{
			pattern: `MalformedYAMLError|yaml: line \d+`,
			message: "the YAML is not valid",
		},
		{
			pattern: `field '[^']*volumes\[\]/image/reference' of object (\w+)\.[^/\s]+/([^\s.]+).*expected sequence`,
			message: "kustomize looks for images in the volumes of $1/$2, and fails as they are not maps",
			hint:    "older releases did not look there; keep the object out of the kustomizations that have images",
		},
		{
			pattern: `wrong node kind|wrong Node Kind|expected sequence or mapping node`,
			message: "a field is a map, a list or a scalar where another of these is needed",
		},
		{
			pattern: `unable to load builtin (\w+)`,
			message: "kustomize has no built-in plugin $1",
		},
	}
}
