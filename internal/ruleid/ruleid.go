// Package ruleid names the rules, for the stages that report findings and the
// commands that act on them. The package rules describes each one.
package ruleid

// ID is a rule's name, as users write it. A released one never changes.
type ID string

func (id ID) String() string { return string(id) }

// The ids, in alphabetical order.
const (
	ApplicationSet       ID = "applicationset"
	ArgoLimit            ID = "argo-limit"
	Baseline             ID = "baseline"
	BlocksDrain          ID = "blocks-drain"
	ClusterAdmin         ID = "cluster-admin"
	DanglingReference    ID = "dangling-reference"
	DataLoss             ID = "data-loss"
	DefaultProject       ID = "default-project"
	Deletion             ID = "deletion"
	Dependency           ID = "dependency"
	DuplicateApplication ID = "duplicate-application"
	DuplicateObject      ID = "duplicate-object"
	ExcludedResource     ID = "excluded-resource"
	ImmutableChange      ID = "immutable-change"
	InsecureCluster      ID = "insecure-cluster"
	InvalidObject        ID = "invalid-object"
	Lock                 ID = "lock"
	MissingCRD           ID = "missing-crd"
	MissingKey           ID = "missing-key"
	MissingKeyOption     ID = "missingkey-option"
	MovedObject          ID = "moved-object"
	NeverHealthy         ID = "never-healthy"
	Nondeterministic     ID = "nondeterministic"
	NotChecked           ID = "not-checked"
	PerpetualDrift       ID = "perpetual-drift"
	PlaintextSecret      ID = "plaintext-secret"
	PodAdmission         ID = "pod-admission"
	Policy               ID = "policy"
	ProjectDestination   ID = "project-destination"
	ProjectResource      ID = "project-resource"
	ProjectSource        ID = "project-source"
	RBACPolicy           ID = "rbac-policy"
	RemovedAPI           ID = "removed-api"
	Render               ID = "render"
	ScaleDown            ID = "scale-down"
	Schema               ID = "schema"
	SelfDestruct         ID = "self-destruct"
	SpokeRole            ID = "spoke-role"
	Stale                ID = "stale"
	Stranded             ID = "stranded"
	SyncDeadlock         ID = "sync-deadlock"
	SyncOption           ID = "sync-option"
	UnknownProject       ID = "unknown-project"
	UnknownValue         ID = "unknown-value"
	Unpinned             ID = "unpinned"
	UnresolvedSecret     ID = "unresolved-secret"
	UnusedEntry          ID = "unused-entry"
	ValidationOff        ID = "validation-off"
	ValueType            ID = "value-type"
	WavesIgnored         ID = "waves-ignored"
	WideProject          ID = "wide-project"
)
