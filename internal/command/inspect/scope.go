package inspect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/command/scope"
)

// Scopes holds the tightest form of some projects.
type Scopes struct {
	Projects []Scope `json:"projects"`
}

// Scope is what one project needs, and what it grants besides.
type Scope struct {
	Name   string       `json:"name"`
	Spec   scope.Spec   `json:"spec"`
	Unused []model.Note `json:"unused"`
}

// Scoped returns the scope of a project or, with no name, of every one that an addon uses or the fleet declares.
func Scoped(result *compiler.Result, name string) (Scopes, error) {
	users := map[string][]*model.Application{}
	for _, project := range result.Projects {
		if project.Name != result.Fleet.Name {
			users[project.Name] = nil
		}
	}
	for _, application := range result.Applications {
		if application.Addon != "" {
			users[application.Project] = append(users[application.Project], application)
		}
	}
	names := slices.Sorted(maps.Keys(users))
	if name != "" {
		if !slices.Contains(names, name) {
			return Scopes{}, Unknown("project", name, names)
		}
		names = []string{name}
	}
	scopes := Scopes{Projects: []Scope{}}
	for _, name := range names {
		scopes.Projects = append(scopes.Projects, Scope{
			Name:   name,
			Spec:   scope.Tightest(users[name]),
			Unused: append([]model.Note{}, result.UnusedRights(name)...),
		})
	}
	return scopes, nil
}

// String returns CUE to paste in place of the projects, with the unused rights as comments.
func (s Scopes) String() string {
	var blocks []string
	for _, project := range s.Projects {
		block := fmt.Sprintf("projects: %s: %s\n", cuetext.Label(project.Name), project.Spec.CUE())
		if len(project.Unused) > 0 {
			block += "\n// Granted but unused:\n"
		}
		for _, right := range project.Unused {
			place := strings.ReplaceAll(shortPlace(right.Position), "\n", " ")
			block += fmt.Sprintf("//   %s (%s)\n", right.Message, report.Printable(place))
		}
		blocks = append(blocks, block)
	}
	return strings.Join(blocks, "\n")
}
