package fleet

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Definitions returns where each addon is defined, even in a fleet that does not
// evaluate. A mention that only says where an addon is on does not define it.
func Definitions(space *workspace.Space) map[string]model.Position {
	l := newLoader(context.Background(), space, diag.NewCollector(space, nil), nil)
	built := l.build()
	defined := map[string]model.Position{}
	placedOnly := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(l.syntax.written)) {
		switch path := strings.Split(key, pathSeparator); {
		case len(path) != 3 || path[0] != "addons":
		case path[2] == "selector" || path[2] == "overrides":
			placedOnly[path[1]] = true
		default:
			defined[path[1]] = defined[path[1]].Or(position(l.syntax.written[key][0].Pos()))
		}
	}
	if built {
		for _, name := range manifest.Keys(export(l.root, 2), "addons") {
			if _, known := defined[name]; !known && !placedOnly[name] {
				defined[name] = l.locate("addons", name)
			}
		}
	}
	return defined
}
