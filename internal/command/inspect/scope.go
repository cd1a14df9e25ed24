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
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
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
	// Published holds the entries that only published objects still need.
	Published []model.Note `json:"published"`
}

// ProjectNames returns a project's name or, with no name, those of all that an addon uses or the fleet declares.
func ProjectNames(result *compiler.Result, name string) ([]string, error) {
	names := slices.Sorted(maps.Keys(scope.Users(result, nil)))
	switch {
	case name == "":
		return names, nil
	case !slices.Contains(names, name):
		return nil, suggest.Unknown("project", name, names, words.FleetHas(names))
	}
	return []string{name}, nil
}

// Scoped returns the scope of the projects that ProjectNames gives. It admits the published Applications too.
func Scoped(result *compiler.Result, published []*model.Application, name string) (Scopes, error) {
	names, err := ProjectNames(result, name)
	if err != nil {
		return Scopes{}, err
	}
	users := scope.Users(result, published)
	scopes := Scopes{Projects: []Scope{}}
	for _, name := range names {
		project := Scope{Name: name, Spec: scope.Tightest(users[name])}
		project.Unused = []model.Note{}
		project.Published = []model.Note{}
		unused := result.RightsUnusedBy(name, slices.Concat(result.Applications, published))
		for _, right := range result.UnusedRights(name) {
			switch {
			case result.Failed():
				// An addon that could not be rendered may need it.
			case slices.Contains(unused, right):
				project.Unused = append(project.Unused, right)
			default:
				project.Published = append(project.Published, right)
			}
		}
		scopes.Projects = append(scopes.Projects, project)
	}
	return scopes, nil
}

// String returns CUE to paste in place of the projects, with the unused rights as comments.
func (s Scopes) String() string {
	var blocks []string
	for _, project := range s.Projects {
		block := fmt.Sprintf("projects: %s: %s\n", cuetext.Label(project.Name), project.Spec.Compact())
		block += rightsComment("Granted but unused:", project.Unused)
		block += rightsComment("Needed until Argo CD has deleted what is published:", project.Published)
		blocks = append(blocks, block)
	}
	return strings.Join(blocks, "\n")
}

func rightsComment(heading string, rights []model.Note) string {
	if len(rights) == 0 {
		return ""
	}
	comment := "\n// " + heading + "\n"
	for _, right := range rights {
		place := strings.ReplaceAll(shortPlace(right.Position), "\n", " ")
		comment += fmt.Sprintf("//   %s (%s)\n", right.Message, report.Printable(place))
	}
	return comment
}
