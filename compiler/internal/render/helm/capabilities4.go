package helm

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chartutil"
)

// defaultAPIs4 are those of the client-go in Helm 4.2, which is one release behind the one that is linked here.
var defaultAPIs4 = sync.OnceValue(func() []string {
	later := []string{"lifecycle.k8s.io/v1alpha1", "scheduling.k8s.io/v1alpha3", "storagemigration.k8s.io/v1"}
	apis := append(slices.Clone(defaultAPIs3()), "scheduling.k8s.io/v1alpha2")
	slices.Sort(apis)
	return slices.DeleteFunc(apis, func(api string) bool { return slices.Contains(later, api) })
})

// buildInfo4 is .Capabilities.HelmVersion for the release of Helm that Argo CD 3.5 has.
func buildInfo4() any {
	return struct {
		Version           string `json:"version,omitempty"`
		GitCommit         string `json:"git_commit,omitempty"`
		GitTreeState      string `json:"git_tree_state,omitempty"`
		GoVersion         string `json:"go_version,omitempty"`
		KubeClientVersion string `json:"kube_client_version"`
	}{Version: "v4.2.1", KubeClientVersion: "v1.36"}
}

// kubeVersion4 is .Capabilities.KubeVersion. Its Version keeps a suffix such as -eks-1, which Helm 3 drops.
type kubeVersion4 struct {
	Version string
	// numbers is the version without its suffix. It stands second, as some charts print the whole struct.
	numbers      string
	Major, Minor string
}

func newKubeVersion4(written string, parsed chartutil.KubeVersion) kubeVersion4 {
	return kubeVersion4{"v" + strings.TrimPrefix(written, "v"), parsed.Version, parsed.Major, parsed.Minor}
}

// String falls back on Version in a template's deepCopy, which leaves numbers empty.
func (v *kubeVersion4) String() string     { return cmp.Or(v.numbers, v.Version) }
func (v *kubeVersion4) GitVersion() string { return v.Version }
