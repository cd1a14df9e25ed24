package argo

// GeneratePathsAnnotation lets Argo CD carry an Application's cached manifests over to a commit that changes none of
// its files. On a webhook it goes by the files that the payload lists, and cannot tell that a list was cut short.
const GeneratePathsAnnotation = "argocd.argoproj.io/manifest-generate-paths"

// MostWebhookFiles is how many files of a commit GitHub lists in a push webhook.
const MostWebhookFiles = 3000
