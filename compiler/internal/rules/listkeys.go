package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
)

// This file holds the part of invalid-object that only server-side apply refuses.

// checkListKeys reports list items with one key. A custom resource's are refused always, by its schema.
func checkListKeys(p clusterPass, item deployment.Item) {
	if !item.IsDeployed() || !kube.RunsPods(item.Object) || servingOf(item).State == kube.Unknown {
		return
	}
	application := item.Application.Object
	mode := "apply"
	if !argo.IsAppliedServerSide(application, item.Object) {
		if !item.IsTracked() || p.Hub.Config.DiffStrategy(application, item.Object) != argo.ServerSideDiff {
			return
		}
		mode = "diff"
	}
	for _, pod := range p.podsOf(item) {
		for _, repeat := range repeatedKeys(pod) {
			p.report(item, finding{
				severity: model.Warning,
				path:     repeat.path,
				message:  sayf("%s: %s: repeats %s, which server-side %s refuses", item, repeat.path, repeat.key, mode),
				hint:     "keep one of the two",
			})
		}
	}
}

type repeatedKey struct {
	key  string
	path model.Path
}

// repeatedKeys looks at the lists in which client-side apply puts up with a repeat.
func repeatedKeys(pod *kube.PodTemplate) []repeatedKey {
	var repeats []repeatedKey
	check := func(list model.Path, length int, keyOf func(i int) string) {
		seen := map[string]bool{}
		for i := range length {
			key := keyOf(i)
			if seen[key] {
				repeats = append(repeats, repeatedKey{key, append(slices.Clip(list), strconv.Itoa(i))})
			}
			seen[key] = true
		}
	}
	spec := &pod.Spec
	check(pod.Field("spec", "hostAliases"), len(spec.HostAliases), func(i int) string {
		return "the address " + spec.HostAliases[i].IP
	})
	check(pod.Field("spec", "imagePullSecrets"), len(spec.ImagePullSecrets), func(i int) string {
		return "the Secret " + spec.ImagePullSecrets[i].Name
	})
	for _, container := range containersOf(pod) {
		check(container.field("env"), len(container.Env), func(i int) string {
			return "the variable " + container.Env[i].Name
		})
		check(container.field("ports"), len(container.Ports), func(i int) string {
			port := container.Ports[i]
			return fmt.Sprintf("port %d/%s", port.ContainerPort, cmp.Or(port.Protocol, "TCP"))
		})
	}
	return repeats
}
