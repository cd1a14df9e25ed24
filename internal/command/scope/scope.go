// Package scope writes the tightest AppProject that admits some Applications.
package scope

import (
	"fmt"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/cuetext"
)

// Spec is the rights of an AppProject.
type Spec argo.Rights

// Tightest returns the rights that the Applications use, and no others. It
// leaves out the fleet's own repository, which garboard adds.
func Tightest(applications []*model.Application) Spec {
	var usage argo.Usage
	for _, application := range applications {
		usage.Add(application, application.Destination)
	}
	return Spec(usage.Tightest())
}

// CUE returns the spec as a struct, braces included, to follow `projects: <name>: `.
func (s Spec) CUE() string {
	var text strings.Builder
	text.WriteString("{\n")
	writeList(&text, sourceRepos, s.SourceRepos, func(repo string) string { return cuetext.Value(repo) })
	writeList(&text, destinations, s.Destinations, destinationText)
	writeList(&text, clusterKinds, s.ClusterResourceWhitelist, kindText)
	writeList(&text, namespaceKinds, s.NamespaceResourceWhitelist, kindText)
	return text.String() + "}"
}

func destinationText(destination model.Destination) string {
	if destination.Server != "" && destination.Name != "" {
		return fmt.Sprintf("{server: %s, name: %s, namespace: %s}",
			cuetext.Value(destination.Server), cuetext.Value(destination.Name), cuetext.Value(destination.Namespace))
	}
	field, cluster := "server", destination.Server
	if cluster == "" {
		field, cluster = "name", destination.Name
	}
	return fmt.Sprintf("{%s: %s, namespace: %s}", field, cuetext.Value(cluster), cuetext.Value(destination.Namespace))
}

func kindText(kind argo.GroupKind) string {
	if kind.Name != "" {
		return fmt.Sprintf("{group: %s, kind: %s, name: %s}",
			cuetext.Value(kind.Group), cuetext.Value(kind.Kind), cuetext.Value(kind.Name))
	}
	return fmt.Sprintf("{group: %s, kind: %s}", cuetext.Value(kind.Group), cuetext.Value(kind.Kind))
}

// writeList leaves out a nil list, and writes an empty one.
func writeList[T any](text *strings.Builder, name string, items []T, itemText func(T) string) {
	if items == nil {
		return
	}
	fmt.Fprintf(text, "\t%s: [", name)
	for _, item := range items {
		fmt.Fprintf(text, "\n\t\t%s,", itemText(item))
	}
	if len(items) > 0 {
		text.WriteString("\n\t")
	}
	text.WriteString("]\n")
}
