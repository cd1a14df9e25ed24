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
	"github.com/garboard/garboard/internal/ruleid"
)

const lockFile = "garboard.lock"

// converge drafts the fleet and compiles it, again and again until the draft stops changing. Each
// compile shows what the next draft needs: the projects' rights, the kinds that
// clusters have from elsewhere, and the Applications that a fleet cannot hold.
func (c *conversion) converge(ctx context.Context, scratch string) (map[string][]byte, error) {
	const mostDrafts = 10
	var files map[string][]byte
	for c.drafts < mostDrafts {
		c.addons = groupAddons(c.active())
		if len(c.addons) == 0 {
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
		if err := c.compileDraft(ctx, filepath.Join(scratch, strconv.Itoa(c.drafts)), files); err != nil {
			return nil, err
		}
		c.drafts++
		if c.drafts < mostDrafts {
			c.revisePlan()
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

func (c *conversion) compileDraft(ctx context.Context, dir string, files map[string][]byte) error {
	if err := writeNew(dir, files); err != nil {
		return err
	}
	options := c.Options.Options
	options.Dir = dir
	options.FilesOnly = false
	options.NoResults = true

	var err error
	c.compiled, err = compiler.Compile(ctx, options)
	return err
}

// revisePlan changes the plan for each error of the last compile.
func (c *conversion) revisePlan() {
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

		rule := ruleid.ID(found.Rule)
		placements := c.placementsOf(found)
		if found.Addon == "" && len(placements) == 0 && !mandatory[found.Rule] && rule != ruleid.PlaintextSecret {
			c.ignoredRules[found.Rule] = true
		}
		for _, p := range placements {
			object := c.objectNamed(p, found.Object)
			switch {
			case rule == ruleid.MissingCRD && object != nil:
				p.apis = append(p.apis, object.APIVersion+"/"+object.Kind)
			case c.hasStaleProject(p, rule):
				// The next draft widens the project.
			case mandatory[found.Rule], rule == ruleid.PlaintextSecret && !isChartsOwn(p, object):
				p.skipReason = fmt.Sprintf("a fleet refuses it (%s): %s", found.Rule, found.Message)
			default:
				p.ignores[ignore{found.Rule, found.Object}] = true
			}
		}
	}
}

// placementsOf returns the placements that a finding is about.
func (c *conversion) placementsOf(found model.Diagnostic) []*placement {
	where := func(test func(*placement) bool) []*placement {
		return slices.DeleteFunc(c.active(), func(p *placement) bool { return !test(p) })
	}
	if ruleid.ID(found.Rule) == ruleid.Schema && found.Addon == "" && strings.HasPrefix(found.File, "clusters/") {
		onCluster := where(func(p *placement) bool { return found.File == p.cluster.file() })
		// The field is clusters.<name>.apis[i] when one Application's kind is at fault.
		if len(onCluster) == 0 || len(found.Field) != 4 || found.Field[2] != "apis" {
			return onCluster
		}
		apis := c.apisOf(onCluster[0].cluster)
		i, _ := strconv.Atoi(found.Field[3])
		return where(func(p *placement) bool { return i < len(apis) && slices.Contains(p.apis, apis[i]) })
	}
	return where(func(p *placement) bool {
		isAddon := found.Addon == p.addon.name || found.File == p.addon.file()
		isCluster := len(found.Clusters) == 0 || slices.Contains(found.Clusters, p.cluster.name)
		return isAddon && isCluster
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
	application := c.generated(p)
	if application == nil {
		return nil
	}
	for _, resource := range application.Resources {
		if resource.String() == name {
			return resource.Object
		}
	}
	return nil
}
