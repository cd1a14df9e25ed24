package reference

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/substring"
)

// Cause says why one object waits for another.
type Cause int

// The causes of a wait.
const (
	// Names is a reference to something that the other is, or creates.
	Names Cause = iota
	// IsInNamespace is an object that cannot be applied before its namespace exists.
	IsInNamespace
	// BindsOnUse is a claim that is Pending until a pod mounts it.
	BindsOnUse
	// IsServedBy is an APIService, which is unavailable until its Service has a pod.
	IsServedBy
	// IsAuthorizedBy is a hook whose own account has no rights before it is bound to a role.
	IsAuthorizedBy
)

// Wait is an object that cannot become Healthy before one of some others exists.
type Wait struct {
	Waiter *Entry
	Cause  Cause
	// For is the object that it needs or, for BindsOnUse, its class. Path leads to that name.
	For     ID
	Path    model.Path
	Implied bool
	// Awaited is never empty, and any one of them ends the wait.
	Awaited []*Entry
}

// Waits returns all that the cluster's objects wait for among each other.
func (x *Index) Waits() []Wait {
	var waits []Wait
	add := func(wait Wait) {
		if len(wait.Awaited) > 0 {
			waits = append(waits, wait)
		}
	}
	for _, entry := range x.FirstInEachNamespace() {
		id := ID{GroupKind: namespace, Name: entry.Namespace}
		path := model.Path{"metadata", "namespace"}
		add(Wait{Waiter: entry, Cause: IsInNamespace, For: id, Path: path, Awaited: x.creatorsOf(id)})
	}
	for _, entry := range x.Entries {
		for _, reference := range entry.References {
			if reference.Effect != Blocked {
				continue
			}
			id := entry.Resolve(reference.To)
			wait := Wait{Waiter: entry, For: id, Path: reference.Path, Implied: reference.Implied}
			add(wait.on(Names, x.creatorsOf(id)))
			if id.GroupKind == storageClass {
				add(x.waitForDriver(wait))
			}
			switch {
			case id.GroupKind == service && entry.Kind == "APIService":
				add(wait.on(IsServedBy, entriesOf(x.Backends(id))))
			case id.GroupKind == storageClass && kube.KindOf(entry.Object) == claim && x.bindsOnUse(id):
				wait.Implied = false
				add(wait.on(BindsOnUse, x.consumersOf(entry)))
			case id.GroupKind == serviceAccount && isEarlyJob(entry):
				add(wait.on(IsAuthorizedBy, x.bindingsForHooks(id, entry.Application)))
			}
		}
	}
	return waits
}

func isEarlyJob(entry *Entry) bool {
	return entry.Kind == "Job" && argo.StepOf(entry.Object).Phase == argo.PreSync
}

// bindingsForHooks returns the bindings of an early account that only one Application's early Jobs use.
// The rights of any other account may be for another of its users.
func (x *Index) bindingsForHooks(account ID, application *deployment.Application) []*Entry {
	if own := x.Find(account); own == nil || argo.StepOf(own.Object).Phase != argo.PreSync {
		return nil // the account itself is what it waits for
	}
	var bindings []*Entry
	for _, user := range x.usersOf(account) {
		switch {
		case user.Application != application:
			return nil
		case isBinding(user):
			bindings = append(bindings, user)
		case !isEarlyJob(user):
			return nil
		}
	}
	return bindings
}

// waitForDriver follows a wait for a StorageClass on to the driver that makes its volumes.
func (x *Index) waitForDriver(wait Wait) Wait {
	class := x.classOf(wait.For)
	if class == nil {
		return wait
	}
	wait.For = driverOf(class.Object)
	return wait.on(Names, x.creatorsOf(wait.For))
}

func (w Wait) on(cause Cause, awaited []*Entry) Wait {
	w.Cause = cause
	w.Awaited = awaited
	return w
}

// FirstInEachNamespace returns each Application's first object in each of the namespaces that it uses.
func (x *Index) FirstInEachNamespace() []*Entry {
	type use struct {
		application *deployment.Application
		namespace   string
	}
	seen := map[use]bool{}
	var entries []*Entry
	for _, entry := range x.Entries {
		key := use{entry.Application, entry.Namespace}
		isCertain := entry.Namespace != "" && entry.Namespace == entry.Item.Namespace
		if isCertain && !seen[key] {
			seen[key] = true
			entries = append(entries, entry)
		}
	}
	return entries
}

// creatorsOf returns the entries without which an object does not exist.
func (x *Index) creatorsOf(id ID) []*Entry {
	// A class that is written out is not one that the cluster brings, even if another cloud has that name.
	isClass := targets[id.GroupKind].clusterScoped && id.GroupKind != namespace
	providers := x.Providers(id)
	if len(providers) == 0 || !isClass && isBuiltin(id) {
		return nil
	}
	var entries []*Entry
	for _, provider := range providers {
		entries = append(entries, provider.Entry)
	}
	return entries
}

func entriesOf(matches []Match) []*Entry {
	var entries []*Entry
	for _, match := range matches {
		entries = append(entries, match.Entry)
	}
	return entries
}

// lateBindingClasses are the classes of clouds and distributions that have WaitForFirstConsumer.
var lateBindingClasses = strings.Fields(`gp2 gp2-csi gp3-csi standard-rwo premium-rwo managed-csi local-path`)

func (x *Index) bindsOnUse(id ID) bool {
	if class := x.classOf(id); class != nil {
		return manifest.String(class.Body(), "volumeBindingMode") == "WaitForFirstConsumer"
	}
	return slices.Contains(lateBindingClasses, id.Name)
}

// classOf returns the StorageClass of an ID, which may mean the default one, or nil.
func (x *Index) classOf(id ID) *Entry {
	for _, provider := range x.named[id] {
		if kube.KindOf(provider.Entry.Object) == storageClass {
			return provider.Entry
		}
	}
	return nil
}

// consumersOf returns what binds a claim: the pods that mount it, and a volume that is reserved for it.
func (x *Index) consumersOf(entry *Entry) []*Entry {
	return x.usersOf(ID{claim, entry.Namespace, entry.Name})
}

// attachingDrivers are parts of the names of the drivers whose volumes are attached to one node at a time.
var attachingDrivers = strings.Fields(`
	ebs.csi. pd.csi.storage.gke.io disk.csi.azure.com cinder.csi. rbd.csi.ceph.com driver.longhorn.io
	csi.vsphere.vmware.com csi.hetzner.cloud dobs.csi.digitalocean.com kubernetes.io/aws-ebs kubernetes.io/gce-pd`)

// ExclusiveClaim is a mounted claim that two pods cannot always share.
type ExclusiveClaim struct {
	Claim *Entry
	// PerNode is set when pods on one node can share it.
	PerNode bool
}

// ExclusiveClaims returns those among the claims that an entry's pods mount.
func (x *Index) ExclusiveClaims(entry *Entry) []ExclusiveClaim {
	var claims []ExclusiveClaim
	for _, reference := range entry.References {
		if reference.To.GroupKind != claim {
			continue
		}
		mounted := x.Find(entry.Resolve(reference.To))
		if mounted == nil {
			continue
		}
		switch strings.Join(manifest.Strings(mounted.Body(), "spec", "accessModes"), ",") {
		case "ReadWriteOncePod":
			claims = append(claims, ExclusiveClaim{Claim: mounted})
		case "ReadWriteOnce":
			if x.attachesToOneNode(mounted) {
				claims = append(claims, ExclusiveClaim{Claim: mounted, PerNode: true})
			}
		}
	}
	return claims
}

func (x *Index) attachesToOneNode(mounted *Entry) bool {
	return slices.ContainsFunc(mounted.References, func(reference Reference) bool {
		class := x.classOf(reference.To)
		return class != nil && substring.ContainsAny(manifest.String(class.Body(), "provisioner"), attachingDrivers...)
	})
}
