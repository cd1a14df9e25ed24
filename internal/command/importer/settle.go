package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
)

const lockFile = "garboard.lock"

// settle drafts the fleet and compiles it, over again until it stands still. Each
// compile shows what the next draft needs: the projects' rights, the kinds that
// clusters have from elsewhere, and the Applications that a fleet cannot hold.
func (c *conversion) settle(ctx context.Context, scratch string) (map[string][]byte, error) {
	const mostDrafts = 10
	var files map[string][]byte
	for c.drafts < mostDrafts {
		if c.addons = groupAddons(c.active()); len(c.addons) == 0 {
			return nil, nil
		}
		draft, err := c.draft()
		if err != nil {
			return nil, err
		}
		if maps.EqualFunc(draft, files, bytes.Equal) {
			break
		}
		files = draft
		options := c.Options.Options
		options.Dir, options.FilesOnly, options.NoResults = filepath.Join(scratch, strconv.Itoa(c.drafts)), false, true
		if err := writeNew(options.Dir, files); err != nil {
			return nil, err
		}
		if c.compiled, err = compiler.Compile(ctx, options); err != nil {
			return nil, err
		}
		if c.drafts++; c.drafts < mostDrafts {
			c.learn()
		}
	}
	if c.compiled.Failed() {
		return files, nil
	}
	if _, err := c.compiled.Write(ctx, ""); err != nil {
		return nil, err
	}
	lock, err := os.ReadFile(filepath.Join(c.compiled.Root, lockFile))
	if err == nil {
		files[lockFile] = lock
	} else if !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	return files, nil
}

// learn changes the plan for each error of the last compile.
func (c *conversion) learn() {
	mandatory := map[string]bool{}
	for _, rule := range compiler.Rules() {
		mandatory[rule.ID] = rule.Mandatory
	}
	for _, found := range c.compiled.Diagnostics {
		if found.Severity != model.Error {
			continue
		}
		if found.File == projectsFile && found.Addon == "" && c.refuseProject(found) {
			continue
		}
		concerned := c.concerned(found)
		if found.Addon == "" && len(concerned) == 0 && !mandatory[found.Rule] && found.Rule != "plaintext-secret" {
			c.accepted[found.Rule] = true
		}
		for _, p := range concerned {
			object := c.objectNamed(p, found.Object)
			switch {
			case found.Rule == "missing-crd" && object != nil:
				p.apis = append(p.apis, object.APIVersion+"/"+object.Kind)
			case c.hasStaleProject(p, found.Rule):
			case mandatory[found.Rule], found.Rule == "plaintext-secret" && !isChartsOwn(p, object):
				p.left = fmt.Sprintf("a fleet refuses it (%s): %s", found.Rule, found.Message)
			default:
				p.ignores[[2]string{found.Rule, found.Object}] = true
			}
		}
	}
}

// concerned returns the placements that a finding is about.
func (c *conversion) concerned(found model.Diagnostic) []*placement {
	where := func(test func(*placement) bool) []*placement {
		return slices.DeleteFunc(c.active(), func(p *placement) bool { return !test(p) })
	}
	if found.Rule == "schema" && found.Addon == "" && strings.HasPrefix(found.File, "clusters/") {
		naming := where(func(p *placement) bool {
			return slices.ContainsFunc(p.apis, func(api string) bool { return strings.Contains(found.Message, strconv.Quote(api)) })
		})
		if len(naming) > 0 || strings.Contains(found.Message, ".apis[") {
			return naming
		}
		return where(func(p *placement) bool { return found.File == p.cluster.file() })
	}
	return where(func(p *placement) bool {
		return (found.Addon == p.addon.name || found.File == p.addon.file()) && (len(found.Clusters) == 0 || slices.Contains(found.Clusters, p.cluster.name))
	})
}

// generated returns the Application that the last compile made of a placement, or nil.
func (c *conversion) generated(p *placement) *model.Application {
	i := slices.IndexFunc(c.compiled.Applications, func(each *model.Application) bool {
		return each.Addon == p.addon.name && each.Cluster == p.cluster.name
	})
	if i < 0 {
		return nil
	}
	return c.compiled.Applications[i]
}

func (c *conversion) objectNamed(p *placement, name string) *model.Object {
	if application := c.generated(p); application != nil {
		if i := slices.IndexFunc(application.Resources, func(each model.Resource) bool { return each.String() == name }); i >= 0 {
			return application.Resources[i].Object
		}
	}
	return nil
}
