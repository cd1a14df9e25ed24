package diff

import (
	"fmt"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/fields"
)

// application is the Application of a cluster or addon, under whatever name and on whichever hub.
type application struct {
	hydrated.Pair
	// published is what becomes of the Application that runs now. It is nil for a new one.
	published *predict.Object
}

func changedApplications(pairs []*pair) map[hydrated.Place]*application {
	found := map[hydrated.Place]*application{}
	for _, p := range pairs {
		if !p.File().Generated {
			continue
		}
		if found[p.place()] == nil {
			found[p.place()] = &application{}
		}
		a := found[p.place()]
		if p.Before != nil {
			a.Before, a.published = p.Before, p.object
		}
		if p.After != nil {
			a.After = p.After
		}
	}
	return found
}

// ending says how the Application ceases to be the published one, or is empty if it does not.
func (a *application) ending() string {
	before, after := a.Before, a.After
	switch {
	case before == nil:
		return ""
	case a.published.Effect == predict.Updated && a.published.After.Generated:
		// Even if its addon has another name now, it is the same Application.
		return ""
	case after == nil:
		return "disappears"
	case before.Owner != after.Owner && before.Deploys != nil:
		return fmt.Sprintf("moves from %s to %s", ownerOf(before), ownerOf(after))
	case before.Owner != after.Owner:
		return fmt.Sprintf("moves from hub %s to %s", before.Owner.Cluster, after.Owner.Cluster)
	case before.Name != after.Name:
		return fmt.Sprintf("has its Application renamed from %s to %s", before.Name, after.Name)
	case before.Namespace != after.Namespace:
		return fmt.Sprintf("has its Application moved from namespace %s to %s", before.Namespace, after.Namespace)
	}
	return ""
}

// redirection says where an Application that stays deploys to from now on, or is empty if that does not change.
// A cluster that trades its name for a URL is taken to be the same one.
func (a *application) redirection() (message string, toAnotherCluster bool) {
	if a.Before == nil || a.published.After == nil {
		return "", false
	}
	from := argo.ReadDestination(a.Before.Body)
	to := argo.ReadDestination(a.published.After.Body)
	for _, field := range []struct{ name, from, to string }{
		{"server", from.Server, to.Server},
		{"cluster", from.Name, to.Name},
		{"namespace", from.Namespace, to.Namespace},
	} {
		if field.from != field.to && field.from != "" && field.to != "" {
			message = fmt.Sprintf("moves from %s %s to %s", field.name, field.from, field.to)
			return fields.Mask(message), field.name != "namespace"
		}
	}
	return "", false
}
