package predict

import "github.com/garboard/garboard/internal/command/diff/immutable"

// Effect is what becomes of an object on its cluster.
type Effect string

const (
	// Created is a new object.
	Created Effect = "created"
	// Updated keeps its UID, whichever Application has it afterwards.
	Updated Effect = "updated"
	// Replaced is deleted and created anew, with a new UID.
	Replaced Effect = "replaced"
	// Deleted is gone afterwards.
	Deleted Effect = "deleted"
	// Left is gone from git, but still runs.
	Left Effect = "left"
	// Refused stays as it was, because the API server rejects the change.
	Refused Effect = "refused"
)

// Effects returns every effect, the mildest first.
func Effects() []Effect { return []Effect{Created, Updated, Left, Refused, Replaced, Deleted} }

// Destroys reports whether the object that runs now ceases to exist.
func (e Effect) Destroys() bool { return e == Deleted || e == Replaced }

// Reason says why an effect comes about. It is empty for an object that is simply applied.
type Reason string

// Why an object is deleted or replaced.
const (
	Pruned          Reason = "its Application prunes it"
	Cascade         Reason = "it goes with its Application"
	WithNamespace   Reason = "it goes with its Namespace"
	Forced          Reason = "it has the sync option Force=true"
	RoleRefChanged  Reason = "Argo CD recreates a binding to change its roleRef"
	BecomesHook     Reason = "it becomes a hook"
	HookRuns        Reason = "it is a hook, which every sync creates anew"
	UnknownOwner    Reason = "its published Application cannot be read"
	UnknownSource   Reason = "its Application is pointed at a source that garboard does not render"
	OptionIgnored   Reason = "Prune=false and Delete=false on an Application count only from Argo CD 3.4"
	OptionUncertain Reason = OptionIgnored + ", and clusters.<hub>.argocd does not state the version"
)

// onceSynced qualifies whatever rests on a published setting: offline, garboard cannot know that it is in force.
const onceSynced = ", provided that Argo CD has synced that"

// Why an object outlives its place in an Application.
const (
	NoFinalizer   Reason = "the published Application has no finalizer" + onceSynced
	PruneOff      Reason = "it is published with Prune=false" + onceSynced
	DeleteOff     Reason = "it is published with Delete=false" + onceSynced
	HelmKeeps     Reason = "it is published with helm.sh/resource-policy: keep" + onceSynced
	NoAutoPrune   Reason = "the published Application does not prune by itself" + onceSynced
	IsCRD         Reason = "Argo CD never deletes a CRD"
	IsHook        Reason = "Argo CD never prunes a hook"
	Skipped       Reason = "its hook annotation says Skip"
	NotAdmitted   Reason = "its project no longer admits it"
	ProjectGone   Reason = "its project goes first, so the deletion of its Application never ends"
	ProjectInUse  Reason = "its finalizer holds it while an Application still uses it"
	WouldEmpty    Reason = "automated sync does not empty an Application without allowEmpty"
	CannotSync    Reason = "its project keeps its Application from syncing"
	FolderGone    Reason = "its Application stays behind without a folder to sync"
	Redirected    Reason = "its Application deploys to another cluster from now on"
	BothHubs      Reason = "the old hub keeps its copy beside the new hub's"
	Adopted       Reason = "another Application takes it over"
	AlreadyExists Reason = "it exists already"
)

// Why the API server refuses an object.
const (
	Immutable       Reason = "the API server does not make this change in place"
	ForceServerSide Reason = "Force=true cannot be used with server-side apply"
	NoNamespace     Reason = "its Namespace is deleted, and nothing creates it again"
)

// AssumesSynced reports whether the reason holds only if the cluster has caught up with the published tree.
func (r Reason) AssumesSynced() bool {
	return r == NoFinalizer || r == PruneOff || r == DeleteOff || r == HelmKeeps || r == NoAutoPrune
}

// Wait is what must happen first, where publishing alone does not bring an effect about.
type Wait string

// Each completes "it waits for".
const (
	ManualSync   Wait = "a manual sync"
	NextSync     Wait = "the next sync, since this change alone starts none"
	Confirmation Wait = "someone to confirm the deletion"
	EarlierWave  Wait = "a change in an earlier wave that is refused"
	EditByHand   Wait = "an edit by hand, since applicationsSync keeps its ApplicationSet from updating it"
	// The trees do not say whether an object changes with its files or with its Application.
	OwnerChange Wait = "the change to its Application or ApplicationSet, if that is its cause"
	// A sync is retried with the options that it began with and, if it is a self-heal, with the same few objects.
	StuckSync Wait = "a manual sync, if Argo CD starts one too early to create the namespace, and retries that for ever"
)

// Outcome is the prediction for one object. The zero Outcome means that nothing happens to it.
type Outcome struct {
	Effect Effect
	Reason Reason
	Waits  Wait
	// Race is set where the effect depends on which Application acts first. Effect is then the worse one.
	Race bool
	// MayStrand is set where the other end of the race is that the object's project no longer admits it.
	MayStrand bool
	// Rejections are the API server's objections to the change, if it is Immutable or Forced.
	Rejections []immutable.Rejection
	// DeletedNamespace is the Namespace that takes the object with it.
	DeletedNamespace *Object
}

func deleted(reason Reason) Outcome { return Outcome{Effect: Deleted, Reason: reason} }

func left(reason Reason) Outcome { return Outcome{Effect: Left, Reason: reason} }
