package validate

import (
	"math"
	"reflect"

	"github.com/garboard/garboard/internal/kube"
)

// release is the Kubernetes that an object is checked for. It notes what the checks ask of it,
// so that an object which passes need not be checked for another that would answer alike.
type release struct {
	version kube.Version
	// The answers so far hold for each minor version from since, up to but not including until.
	since, until int
}

func newRelease(version kube.Version) *release { return &release{version: version, until: math.MaxInt} }

func (r *release) String() string { return r.version.Release() }

// Before reports whether the version is known, and older than 1.<minor>.
func (r *release) Before(minor int) bool {
	if r.version.Before(minor) {
		r.until = min(r.until, minor)
		return true
	}
	r.since = max(r.since, minor)
	return false
}

// Reached is the opposite of Before, except that it too is false for a version that is not known.
func (r *release) Reached(minor int) bool { return !r.Before(minor) && r.version.Minor >= minor }

func (r *release) answersAs(other kube.Version) bool {
	areKnown := r.version != kube.Version{} && other != kube.Version{}
	return areKnown && r.since <= other.Minor && other.Minor < r.until
}

// checkFieldRelease deals with the well-known fields that not every release has, since the Go types are those of
// the newest. It reports whether the key needs no further check.
func checkFieldRelease(p place, owner reflect.Type, key string) (done bool) {
	releases := fieldReleases[structField{owner.Name(), key}]
	if p.version.Before(releases.added) {
		p.child(key).fail("unknown field in Kubernetes %s; it came with 1.%d", p.version, releases.added)
		return true
	}
	return !p.version.Reached(releases.removed)
}

type structField struct{ goType, jsonName string }

// fieldReleases holds the minor versions that added and removed a field, or 0.
var fieldReleases = map[structField]struct{ added, removed int }{
	{"ServiceSpec", "topologyKeys"}:          {removed: 22},
	{"ObjectMeta", "clusterName"}:            {removed: 25},
	{"VolumeResourceRequirements", "claims"}: {removed: 29},
	{"PodSpec", "workloadRef"}:               {added: 35, removed: 36},

	{"CronJobSpec", "timeZone"}:                               {added: 24},
	{"PodSpec", "hostUsers"}:                                  {added: 25},
	{"TopologySpreadConstraint", "matchLabelKeys"}:            {added: 25},
	{"JobSpec", "podFailurePolicy"}:                           {added: 25},
	{"PodDisruptionBudgetSpec", "unhealthyPodEvictionPolicy"}: {added: 26},
	{"PodSpec", "schedulingGates"}:                            {added: 26},
	{"Container", "resizePolicy"}:                             {added: 27},
	{"ValidatingWebhook", "matchConditions"}:                  {added: 27},
	{"MutatingWebhook", "matchConditions"}:                    {added: 27},
	{"Container", "restartPolicy"}:                            {added: 28},
	{"JobSpec", "podReplacementPolicy"}:                       {added: 28},
	{"LifecycleHandler", "sleep"}:                             {added: 29},
	{"PodAffinityTerm", "matchLabelKeys"}:                     {added: 29},
	{"ServiceSpec", "trafficDistribution"}:                    {added: 30},
	{"SecurityContext", "appArmorProfile"}:                    {added: 30},
	{"PodSecurityContext", "appArmorProfile"}:                 {added: 30},
	{"CustomResourceDefinitionVersion", "selectableFields"}:   {added: 30},
	{"Volume", "image"}:                                       {added: 31},
	{"PodSecurityContext", "supplementalGroupsPolicy"}:        {added: 31},
	{"PodSpec", "resources"}:                                  {added: 32},
	{"PodSecurityContext", "seLinuxChangePolicy"}:             {added: 32},
	{"Lifecycle", "stopSignal"}:                               {added: 33},
	{"HPAScalingRules", "tolerance"}:                          {added: 33},
	{"Container", "restartPolicyRules"}:                       {added: 34},
	{"PodSpec", "hostnameOverride"}:                           {added: 34},
	{"EnvVarSource", "fileKeyRef"}:                            {added: 34},
}
