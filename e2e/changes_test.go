package e2e

import (
	"testing"

	"github.com/garboard/garboard/e2e/effect"
	"github.com/garboard/garboard/e2e/rig"
)

const (
	claimKey    = "dev/PersistentVolumeClaim/shop/data"
	settingsKey = "dev/ConfigMap/shop/settings"
)

var (
	database = onDev("db", `resources: {data: _claim, settings: _config}`)
	web      = onDev("web", `resources: page: _config`)
)

// TestChanges checks what single changes do to running objects, and that diff said so.
func TestChanges(t *testing.T) {
	run := runScenarios(t)
	run("orphan and remove within one poll", orphanAndRemoveWithinOnePoll)
	run("orphan then remove", orphanThenRemove)
	run("remove an object and its right", removeObjectAndItsRight)
	run("change a namespace and its right", changeNamespaceAndItsRight)
	run("remove an addon with its project", removeAddonWithItsProject)
	run("move an object", moveObject)
	run("move an object that has Prune=false", moveProtectedObject)
	run("move a Namespace", moveNamespace)
	run("replace a bound claim", replaceBoundClaim)
	run("remove a CRD", removeCRD)
	run("remove every addon of a cluster", removeEveryAddon)
	run("empty an addon", emptyAddon)
	run("remove an addon with a delete hook", removeAddonWithDeleteHook)
}

func orphanAndRemoveWithinOnePoll(s *scenario) {
	s.deploy(web, database)
	s.publish(web, database, `addons: db: onRemove: "orphan"`)
	s.change(web).want(effect.Deleted, claimKey, settingsKey)
}

func orphanThenRemove(s *scenario) {
	s.deploy(web, database)
	s.change(web, database, `addons: db: onRemove: "orphan"`)
	s.change(web).want(effect.Left, claimKey, settingsKey)
}

func removeObjectAndItsRight(s *scenario) {
	s.deploy(databaseProject, onDev("db", `resources: {server: _deployment, settings: _config}`))

	s.publish(databaseProject, onDev("db", `resources: settings: _config`),
		`projects: db: namespaceResourceWhitelist: [{group: "", kind: "ConfigMap"}]`)
	s.sync(rig.Roots).want(effect.Left, "dev/Deployment/shop/server")
	// Nothing shows that it is still there.
	s.awaitGreen()
}

func changeNamespaceAndItsRight(s *scenario) {
	s.deploy(databaseProject, database)

	s.publish(databaseProject, database, `addons: db: namespace: "store"`)
	moved := s.sync(rig.Roots)
	moved.want(effect.Left, claimKey, settingsKey)
	moved.want(effect.Created, "dev/PersistentVolumeClaim/store/data")
}

func removeAddonWithItsProject(s *scenario) {
	s.deploy(web, database, `addons: db: project: "db"`, `projects: db: projects.wide`)
	s.publish(web)
	s.sync(rig.Roots).want(effect.Deleted, claimKey, "mgmt/AppProject/argocd/db", "dev/Application/argocd/dev-db")
}

func moveObject(s *scenario) {
	s.deploy(web, database)
	s.publish(web, onDev("db", `resources: settings: _config`), `addons: web: resources: data: _claim`)
	s.sync(rig.Named("dev-db")).want(effect.Replaced, claimKey)
}

func moveProtectedObject(s *scenario) {
	const protect = `_claim: metadata: annotations: "argocd.argoproj.io/sync-options": "Prune=false"`
	s.deploy(protect, web, database)
	s.publish(protect, web, onDev("db", `resources: settings: _config`), `addons: web: resources: data: _claim`)
	s.sync(rig.Named("dev-db")).want(effect.None, claimKey)
	s.awaitGreen()
}

func moveNamespace(s *scenario) {
	base := onDev("base", `resources: limits: _config`)
	s.deploy(base, web, database, `addons: base: resources: shop: _namespace`)
	s.publish(base, web, database, `addons: web: resources: shop: _namespace`)
	s.sync(rig.Named("dev-base")).want(effect.Replaced, "dev/Namespace//shop", claimKey)
}

// replaceBoundClaim edits only the claim's neighbour. The sync replaces both.
func replaceBoundClaim(s *scenario) {
	const replace = `addons: db: application: spec: syncPolicy: syncOptions: ["Replace=true"]`
	s.deploy(database)
	s.change(database, replace)
	edited := s.change(database, replace, `addons: db: resources: settings: data: mode: "fast"`)
	edited.want(effect.Refused, claimKey)
	edited.want(effect.Updated, settingsKey)
}

const widgetCRD = `_crd: {
	apiVersion: "apiextensions.k8s.io/v1"
	kind:       "CustomResourceDefinition"
	metadata: name: "widgets.example.com"
	spec: {
		group: "example.com"
		scope: "Namespaced"
		names: {kind: "Widget", plural: "widgets"}
		versions: [{name: "v1", served: true, storage: true, schema: openAPIV3Schema: type: "object"}]
	}
}`

// useWidgetCRD removes the CRD after the scenario, since neither Argo CD nor Reset does.
func (s *scenario) useWidgetCRD() {
	s.Cleanup(func() {
		s.rig.Reset(s)
		s.rig.Kubectl(s, "dev", "delete --ignore-not-found crd/widgets.example.com")
	})
}

func removeCRD(s *scenario) {
	s.useWidgetCRD()
	s.deploy(widgetCRD, web, `addons: web: resources: widgets: _crd`)

	s.change(web)
	if !s.exists("dev", "crd/widgets.example.com") {
		s.Error("the CRD was pruned")
	}

	s.change(widgetCRD, web, `addons: web: resources: widgets: _crd`)
	s.change()
	if !s.exists("dev", "crd/widgets.example.com") {
		s.Error("the CRD went with its Application")
	}
}

func removeEveryAddon(s *scenario) {
	s.deploy(web, database)
	s.change().want(effect.Deleted, claimKey, "dev/ConfigMap/shop/page")
	s.awaitGreen()
	if !s.exists("dev", "namespace/shop") {
		s.Error("the namespace that CreateNamespace=true made is gone")
	}
}

func emptyAddon(s *scenario) {
	s.deploy(database)
	s.change(onDev("db", `resources: {}`)).want(effect.Deleted, claimKey, settingsKey)
	if !s.Failed() {
		s.awaitGreen()
	}
}

func removeAddonWithDeleteHook(s *scenario) {
	// The fleet turns green only if git lists the finalizers that Argo CD adds for the hook.
	// The hook is made to stay, as a sign that it has run.
	s.deploy(web, database, `addons: db: resources: farewell: _config & {
		metadata: annotations: "argocd.argoproj.io/hook":               "PreDelete"
		metadata: annotations: "argocd.argoproj.io/hook-delete-policy": "HookFailed"
		metadata: annotations: "argocd.argoproj.io/sync-options":       "Delete=false"
	}`)
	if s.exists("dev", "--namespace shop configmap/farewell") {
		s.Fatal("the hook ran before the deletion")
	}

	s.publish(web, `fleet: allowDelete: ["dev/db"]`)
	s.awaitGreen()
	if s.exists("dev", "--namespace shop pvc/data") || s.exists("mgmt", "--namespace argocd application/dev-db") {
		s.Error("the addon is still there")
	}
	if !s.exists("dev", "--namespace shop configmap/farewell") {
		s.Error("the hook did not run")
	}
}
