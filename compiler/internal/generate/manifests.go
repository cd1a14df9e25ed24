package generate

import "github.com/garboard/garboard/internal/argo"

// These types hold the fields that garboard writes, and no more.

type object[Spec any] struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   metadata `json:"metadata"`
	Spec       Spec     `json:"spec"`
}

type metadata struct {
	Name        string            `json:"name,omitempty"`
	Namespace   string            `json:"namespace,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	Finalizers  []string          `json:"finalizers,omitempty"`
}

type applicationSpec struct {
	Project     string      `json:"project"`
	Source      directory   `json:"source"`
	Destination destination `json:"destination"`
	SyncPolicy  syncPolicy  `json:"syncPolicy"`
	Info        []info      `json:"info,omitempty"`
}

type directory struct {
	RepoURL        string `json:"repoURL"`
	TargetRevision string `json:"targetRevision"`
	Path           string `json:"path"`
	Directory      struct {
		Exclude string `json:"exclude"`
	} `json:"directory"`
}

type destination struct {
	Server    string `json:"server,omitempty"`
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace"`
}

type syncPolicy struct {
	Automated   automated `json:"automated"`
	Retry       retry     `json:"retry"`
	SyncOptions []string  `json:"syncOptions,omitempty"`
}

type automated struct {
	Prune      bool `json:"prune"`
	SelfHeal   bool `json:"selfHeal"`
	AllowEmpty bool `json:"allowEmpty,omitempty"`
}

type retry struct {
	Limit   int     `json:"limit"`
	Refresh bool    `json:"refresh,omitempty"`
	Backoff backoff `json:"backoff"`
}

type backoff struct {
	Duration    string `json:"duration"`
	Factor      int    `json:"factor"`
	MaxDuration string `json:"maxDuration"`
}

type info struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type ownProjectSpec struct {
	Description                string           `json:"description"`
	SourceRepos                []string         `json:"sourceRepos"`
	Destinations               []destination    `json:"destinations"`
	NamespaceResourceWhitelist []argo.GroupKind `json:"namespaceResourceWhitelist"`
}
