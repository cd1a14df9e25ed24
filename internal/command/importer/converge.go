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
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/ruleid"
)

const (
	lockFile   = "garboard.lock"
	mostDrafts = 12
)

// converge drafts the fleet and compiles it, again and again until the draft stops changing. Each
// compile shows what the next draft needs: the projects' rights, the kinds that
// clusters have from elsewhere, and the Applications that a fleet cannot hold.
func (c *conversion) converge(ctx context.Context, scratch string) (map[string][]byte, error) {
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
		isNew := !maps.EqualFunc(draft, files, bytes.Equal)
		if !isNew && !c.compiled.Failed() {
			break
		}
		// Errors that a draft has left as they were are looked at again, with less patience.
		if isNew {
			files = draft
			if err := c.compileDraft(ctx, filepath.Join(scratch, strconv.Itoa(c.drafts)), files); err != nil {
				return nil, err
			}
		}
		c.drafts++
		c.noteCompiled()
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
	// What a chart made without its APIs will not be in the next draft, so its errors can wait.
	isOutdated := map[*placement]bool{}
	for _, p := range c.active() {
		canBeRevised := len(p.AskedAPIs) > 0 || p.withheld != ""
		if !canBeRevised || p.compiled == nil || compare(p.Application, p.compiled) == nil {
			continue
		}
		if lacking := c.apisThatChartsLack(p); len(lacking) > 0 {
			p.apis = append(p.apis, lacking...)
			isOutdated[p] = !c.isLate()
		} else if p.withheld != "" {
			p.skipReason = p.withheld + credentialAdvice
		}
	}
	for _, found := range c.compiled.Diagnostics {
		if found.Severity != model.Error {
			continue
		}
		if found.File == projectsFile && found.Addon == "" && c.refuseProject(found) {
			continue
		}
		placements := c.placementsOf(found)
		isSecret := ruleid.ID(found.Rule) == ruleid.PlaintextSecret
		if found.Addon == "" && !c.isAboutAnAddon(found) && !mandatory[found.Rule] && !isSecret {
			c.ignoredRules[found.Rule] = true
		}
		for _, p := range placements {
			if !isOutdated[p] {
				c.revise(p, found, mandatory[found.Rule])
			}
		}
	}
}

// revise changes the plan for one error of one placement. What nothing else mends leaves the placement out.
func (c *conversion) revise(p *placement, found model.Diagnostic, isMandatory bool) {
	rule := ruleid.ID(found.Rule)
	object := p.objectNamed(found.Object)
	ignoredSince, isIgnored := p.ignores[ignore{found.Rule, found.Object}]
	isInValuesFile := slices.ContainsFunc(p.valuesFiles, func(file valuesFile) bool {
		return file.isCopied && c.copied[found.File] == file.name
	})
	switch {
	case rule == ruleid.MissingCRD && object != nil:
		p.apis = append(p.apis, object.APIVersion+"/"+object.Kind)
	case c.hasStaleProject(p, rule):
		// The next draft widens the project.
	case rule == ruleid.ProjectResource && object == nil && onlyCreatesNamespace(p) && !c.isLate():
		p.needsNamespace = true
	case (rule == ruleid.ProjectDestination || rule == ruleid.ProjectResource) && c.projectOf(p) == p.Project:
		// A kept project has every right that it may have had, and widening it would start what never ran.
		p.skipReason = found.Message + "; " + c.adviceOnRefusal(p)
	case rule == ruleid.Dependency && len(found.Clusters) > 0 && p.Parent != nil && !c.isLate():
		p.dropsWave = true
	case rule == ruleid.Schema && isInValuesFile:
		p.mergedBecause = fmt.Sprintf("a fleet would not read %s: %s", c.copied[found.File], found.Message)
	case rule == ruleid.Render && p.withheld != "":
		p.skipReason = p.withheld + credentialAdvice
	case isMandatory, isIgnored && ignoredSince < c.drafts, rule == ruleid.PlaintextSecret && !isHarmless(p, object):
		p.skipReason = fmt.Sprintf("a fleet refuses it (%s): %s", found.Rule, found.Message)
	default:
		p.ignores[ignore{found.Rule, found.Object}] = c.drafts
	}
}

// isLate reports whether so many drafts have failed that an error should cost its Application, and not the fleet.
func (c *conversion) isLate() bool { return c.drafts > mostDrafts/2 }

// isAboutAnAddon reports whether a finding without an addon is in a file that only some addons or one cluster use.
func (c *conversion) isAboutAnAddon(found model.Diagnostic) bool {
	isCluster := ruleid.ID(found.Rule) == ruleid.Schema && strings.HasPrefix(found.File, "clusters/")
	return isCluster || strings.HasPrefix(found.File, "addons/") || c.copied[found.File] != ""
}

// placementsOf returns the placements that a finding is about.
func (c *conversion) placementsOf(found model.Diagnostic) []*placement {
	active := c.active()
	if ruleid.ID(found.Rule) == ruleid.Schema && found.Addon == "" && strings.HasPrefix(found.File, "clusters/") {
		onCluster := lists.Filter(active, func(p *placement) bool { return found.File == p.cluster.file() })
		// The field is clusters.<name>.apis[i] when one Application's kind is at fault.
		if len(onCluster) == 0 || len(found.Field) != 4 || found.Field[2] != "apis" {
			return onCluster
		}
		apis := c.apisOf(onCluster[0].cluster)
		i, _ := strconv.Atoi(found.Field[3])
		return lists.Filter(active, func(p *placement) bool {
			return i < len(apis) && slices.Contains(p.apis, apis[i])
		})
	}
	return lists.Filter(active, func(p *placement) bool {
		isAddon := found.Addon == p.addon.name || found.File == p.addon.file()
		if name := c.copied[found.File]; found.Addon == "" && name != "" {
			isAddon = slices.Contains(p.copiedFiles(), name)
		}
		isCluster := len(found.Clusters) == 0 || slices.Contains(found.Clusters, p.cluster.name)
		return isAddon && isCluster
	})
}

// noteCompiled gives each placement the Application that the last compile made of it.
func (c *conversion) noteCompiled() {
	type place struct{ addon, cluster string }
	made := map[place]*model.Application{}
	for _, application := range c.compiled.Applications {
		made[place{application.Addon, application.Cluster}] = application
	}
	for _, p := range c.active() {
		p.compiled = made[place{p.addon.name, p.cluster.name}]
	}
}

func (p *placement) objectNamed(name string) *model.Object {
	if p.compiled == nil {
		return nil
	}
	for _, resource := range p.compiled.Resources {
		if resource.String() == name {
			return resource.Object
		}
	}
	return nil
}
