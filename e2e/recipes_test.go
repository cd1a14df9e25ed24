package e2e

import (
	"fmt"
	"testing"

	"github.com/garboard/garboard/e2e/effect"
	"github.com/garboard/garboard/e2e/rig"
)

// TestRecipes follows each recipe of docs/recipes.md. The Application that could do harm sees each commit first.
func TestRecipes(t *testing.T) {
	run := runScenarios(t)
	run("rename an addon but not its Application", renameAddonOnly)
	run("rename an addon", renameAddon)
	run("rename a cluster", renameCluster)
	run("move an object", moveObjectInSteps)
	run("split an addon", splitAddon)
	run("merge addons", mergeAddons)
	run("merge addons and delete the rest", mergeAddonsAndDelete)
	run("orphan an addon", orphanAddon)
	run("orphan a cluster", orphanCluster)
	run("orphan a claim", orphanClaim)
	run("remove an addon", removeAddon)
	run("remove an addon and keep its Namespace", removeAddonButNotItsNamespace)
	run("remove objects and their right", removeObjectsThenTheirRight)
	run("change a namespace and its right", changeNamespaceThenItsRight)
	run("change hub", changeHub)
}

// prepare commits an edit, publishes its first step, and waits until that has synced.
func (s *scenario) prepare(parts ...string) {
	s.Helper()
	s.write(parts...)
	s.repo.Run(s, "garboard publish --push --prepare")
	if s.repo.Tip(s) == s.synced.Commit {
		s.Fatal("--prepare made no commit")
	}
	s.awaitGreen()
}

// finish publishes the edit that has been committed, with no permission but that of the flags.
func (s *scenario) finish(flags string, leaders ...rig.Filter) outcome {
	s.Helper()
	s.repo.Run(s, "garboard publish --push "+flags)
	finished := s.sync(leaders...)
	s.awaitGreen()
	return finished
}

// mustKeep returns a check, to be deferred, that objects which run now are still the same ones.
func (s *scenario) mustKeep(keys ...string) (verify func()) {
	before := s.synced.Objects
	return func() {
		s.Helper()
		requireSameUIDs(s.T, before, s.synced.Objects, keys...)
	}
}

var renamedDatabase = onDev("store", `resources: {data: _claim, settings: _config}`)

func renameAddonOnly(s *scenario) {
	s.deploy(database)
	defer s.mustKeep(claimKey, settingsKey, "dev/Application/argocd/dev-db")()
	s.write(renamedDatabase, `addons: store: application: metadata: name: "dev-db"`)
	s.finish("", rig.Addons)
}

func renameAddon(s *scenario) {
	s.deploy(database)
	defer s.mustKeep(claimKey, settingsKey)()
	s.prepare(renamedDatabase)
	s.finish("", rig.Parents).want(effect.Deleted, "dev/Application/argocd/dev-db")
}

// renameCluster compares no prediction, since diff files the objects under the new name and snapshots under the old.
func renameCluster(s *scenario) {
	const cluster = `
		clusters: %s: {hub: "mgmt", server: %q, addons: db: enabled: true}
		addons: db: resources: data: _claim`
	server := s.rig.Clusters["prd"].URL
	s.deploy(fmt.Sprintf(cluster, "prd", server), acceptLoopback)
	defer s.mustKeep("prd/PersistentVolumeClaim/shop/data")()

	s.prepare(fmt.Sprintf(cluster, "live", server), acceptLoopback)
	s.repo.Run(s, "garboard publish --push")
	s.rig.Lead(s, rig.Parents)
	s.awaitGreen()
	if s.rig.Application(s, "prd-db").Name != "" || s.rig.Application(s, "live-db").Name == "" {
		s.Errorf("the Applications are %s", s.synced.Applications)
	}
}

func moveObjectInSteps(s *scenario) {
	s.deploy(web, database)
	defer s.mustKeep(claimKey)()
	s.prepare(web, onDev("db", `resources: settings: _config`), `addons: web: resources: data: _claim`)
	s.finish("", rig.Named("dev-db"))
}

func splitAddon(s *scenario) {
	s.deploy(database, `addons: db: resources: shop: _namespace`)
	defer s.mustKeep(claimKey, settingsKey, "dev/Namespace//shop")()
	s.prepare(onDev("db", `resources: settings: _config`), onDev("base", `resources: {shop: _namespace, data: _claim}`))
	s.finish("", rig.Named("dev-db"))
}

func mergeAddons(s *scenario) {
	s.deploy(web, database)
	defer s.mustKeep(claimKey, settingsKey)()
	s.prepare(web, `addons: web: resources: {data: _claim, settings: _config}`)
	s.finish("", rig.Parents)
}

func mergeAddonsAndDelete(s *scenario) {
	s.deploy(web, database)
	defer s.mustKeep(claimKey)()
	s.prepare(web, `addons: web: resources: data: _claim`, `fleet: allowDelete: ["dev/db"]`)
	s.finish("", rig.Parents).want(effect.Deleted, settingsKey)
}

func orphanAddon(s *scenario) {
	s.deploy(web, database)
	defer s.mustKeep(claimKey, settingsKey)()
	s.prepare(web)
	s.finish("--allow-delete dev/db").want(effect.Left, claimKey, settingsKey)
}

func orphanCluster(s *scenario) {
	const claim = "prd/PersistentVolumeClaim/shop/data"
	s.deploy(web, `clusters: prd: {hub: "mgmt", addons: db: enabled: true}`, `addons: db: resources: data: _claim`)
	defer s.mustKeep(claim)()
	s.prepare(web)
	s.finish("--allow-delete 'prd/*'", rig.Parents).want(effect.Left, claim)
}

func orphanClaim(s *scenario) {
	s.deploy(database)
	defer s.mustKeep(claimKey)()
	s.prepare(onDev("db", `resources: settings: _config`))
	// The Application stays OutOfSync for as long as the claim is there.
	s.repo.Run(s, "garboard publish --push --allow-delete dev/db/PersistentVolumeClaim/data")
	s.sync().want(effect.Left, claimKey)
}

func removeAddon(s *scenario) {
	s.deploy(web, database)
	s.write(web, `fleet: allowDelete: ["dev/db"]`)
	s.finish("").want(effect.Deleted, claimKey, settingsKey)
}

func removeAddonButNotItsNamespace(s *scenario) {
	s.deploy(database, onDev("base", `resources: {shop: _namespace, limits: _config}`))
	defer s.mustKeep(claimKey, "dev/Namespace//shop")()
	s.prepare(database, `fleet: allowDelete: ["dev/base"]`)
	s.finish("", rig.Parents).want(effect.Deleted, "dev/ConfigMap/shop/limits")
}

// databaseProject admits just the namespace of the addon db.
const databaseProject = `
	addons: db: project: "db"
	projects: db: destinations: [{name: "dev", namespace: addons.db.namespace}]
	projects: db: clusterResourceWhitelist: [{group: "", kind: "Namespace"}]`

func removeObjectsThenTheirRight(s *scenario) {
	s.deploy(databaseProject, database)
	s.prepare(databaseProject, onDev("db", `resources: settings: _config`),
		`projects: db: namespaceResourceWhitelist: [{group: "", kind: "ConfigMap"}]`,
		`fleet: allowDelete: ["dev/db/PersistentVolumeClaim/data"]`)
	s.finish("", rig.Roots).want(effect.Updated, "mgmt/AppProject/argocd/db")
	if s.exists("dev", "--namespace shop pvc/data") {
		s.Error("the claim is stranded")
	}
}

func changeNamespaceThenItsRight(s *scenario) {
	s.deploy(databaseProject, database)
	s.prepare(databaseProject, database, `addons: db: namespace: "store"`, `fleet: allowDelete: ["dev/db"]`)
	s.finish("", rig.Roots).want(effect.Updated, "mgmt/AppProject/argocd/db")
	if s.exists("dev", "--namespace shop pvc/data") || !s.exists("dev", "--namespace store pvc/data") {
		s.Error("the claim has not changed its namespace")
	}
}

func changeHub(s *scenario) {
	const secondHub = `clusters: east: {}`
	s.deploy(secondHub, database)
	defer s.mustKeep(claimKey, settingsKey)()
	s.prepare(secondHub, database, `clusters: dev: hub: "east"`)
	s.finish("", rig.Parents)

	const application = "--namespace argocd application/dev-db"
	if s.exists("mgmt", application) || !s.exists("east", application) {
		s.Errorf("the Applications are %s", s.synced.Applications)
	}
}
