package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// selectorCheck finds the selectors and overrides that have no effect. It goes by
// the labels of all the fleet's clusters, so that a run's selection changes nothing.
type selectorCheck struct {
	*loader
	clusters []*ClusterSpec
	// labels has the values of each label, sorted.
	labels map[string][]string
	// having lists the clusters with each value of a label.
	having map[labelValue][]*ClusterSpec
}

func (l *loader) warnOfUnusedSelectors(fleet *Fleet) {
	// A cluster with a fault may have any labels.
	if len(fleet.Clusters) == 0 || len(fleet.Faulty) > 0 {
		return
	}
	c := selectorCheck{loader: l, clusters: fleet.Clusters, labels: map[string][]string{}}
	c.having = map[labelValue][]*ClusterSpec{}
	for _, cluster := range fleet.Clusters {
		for label, value := range cluster.Labels {
			c.labels[label] = append(c.labels[label], value)
			c.having[labelValue{label, value}] = append(c.having[labelValue{label, value}], cluster)
		}
	}
	for label, values := range c.labels {
		c.labels[label] = lists.SortedSet(values)
	}

	c.checkStages()
	for _, policy := range fleet.Policies {
		c.checkSelector(policy.Selector, "the policy "+policy.Name, model.Path{"policies", policy.Name, "selector"})
	}
	for _, transform := range l.transforms {
		path := model.Path{"transforms", transform.Name, "selector"}
		c.checkSelector(transform.selector, "the transform "+transform.Name, path)
	}
	for _, d := range fleet.definitions {
		if !d.broken {
			c.checkSelector(d.selector, d.declared.Name, extend(d.path, "selector"))
			c.checkOverrides(d)
			c.checkClusterOverrides(d)
		}
	}
}

func (c selectorCheck) warnAt(path model.Path, finding diag.Finding) {
	finding.Rule = ruleid.UnusedEntry
	finding.At = c.locate(path...)
	if c.isOwn(path) {
		finding = scope{}.annotate(finding, path)
	}
	c.warn(finding)
}

// isOwn tells a field that is written for one addon or cluster from one that a pattern or a helper gives to many.
func (c selectorCheck) isOwn(path model.Path) bool {
	if len(c.writtenAt(path...)) > 0 {
		return true
	}
	file, hasFile := c.clusterFiles[path[1]]
	return path[0] == "clusters" && hasFile && fileSets(file, path[2:])
}

// selectsAny reports whether a selector matches a cluster for which counts holds.
func (c selectorCheck) selectsAny(selector Selector, counts func(*ClusterSpec) bool) bool {
	isHit := func(cluster *ClusterSpec) bool { return selector.selects(cluster) && counts(cluster) }
	label, isFound := selector.narrowestLabel(func(label, value string) int {
		return len(c.having[labelValue{label, value}])
	})
	if !isFound {
		return slices.ContainsFunc(c.clusters, isHit)
	}
	return slices.ContainsFunc(selector[label].In, func(value string) bool {
		return slices.ContainsFunc(c.having[labelValue{label, value}], isHit)
	})
}

// checkSelector reports whether a selector matches some cluster, and warns if not. owner names what has it.
func (c selectorCheck) checkSelector(selector Selector, owner string, path model.Path) bool {
	isLive := c.selectsAny(selector, func(*ClusterSpec) bool { return true })
	isExplained := false
	for _, label := range slices.Sorted(maps.Keys(selector)) {
		if finding, isFaulty := c.judgeRequirement(label, selector[label]); isFaulty {
			finding.Message = fmt.Sprintf("the selector of %s %s", owner, finding.Message)
			c.warnAt(extend(path, label), finding)
			isExplained = true
		}
	}
	if !isLive && !isExplained {
		c.warnAt(path, diag.Finding{
			Message: fmt.Sprintf("the selector of %s matches no cluster", owner),
			Hint:    "one cluster must meet all of its conditions; `garboard ls` shows the labels",
		})
	}
	return isLive
}

// judgeRequirement finds a label or value that no cluster has. That is a fault if it leaves no cluster,
// or if it looks like a slip: a list may well name a value for a cluster that is yet to come.
func (c selectorCheck) judgeRequirement(label string, r requirement) (diag.Finding, bool) {
	values, isKnown := c.labels[label]
	if !isKnown {
		known := slices.Sorted(maps.Keys(c.labels))
		finding := diag.Finding{
			Message:    fmt.Sprintf("names the label %s, which no cluster has", label),
			Correction: suggest.CorrectSlip(label, known),
		}
		if r.isMetBy("", false) {
			return finding, finding.Correction.Meant != ""
		}
		finding.Correction = cmp.Or(suggest.Correct(label, known), suggest.CorrectShortening(label, known))
		finding.Hint = cmp.Or(finding.Correction.Hint(), "the fleet's labels are: "+cmp.Or(words.List(known), "none"))
		return finding, true
	}

	named := slices.Concat(r.In, r.Not)
	if !slices.ContainsFunc(named, func(value string) bool { return c.having[labelValue{label, value}] == nil }) {
		return diag.Finding{}, false
	}
	others := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return slices.Contains(named, value) })
	for _, value := range named {
		finding := diag.Finding{Message: fmt.Sprintf("names %s=%s, which no cluster has", label, value)}
		finding.Correction = suggest.CorrectSlip(value, others)
		// Unlike a list of clusters to come, an exception that misses lets the addon in where it must not be.
		if finding.Correction.Meant == "" && (slices.Contains(r.Not, value) || len(named) == 1) {
			finding.Correction = suggest.CorrectShortening(value, others)
		}
		if finding.Correction.Meant != "" && !slices.Contains(values, value) {
			return finding, true
		}
	}
	if len(r.In) == 0 || len(others) < len(values) {
		return diag.Finding{}, false
	}
	return diag.Finding{
		Message: fmt.Sprintf("names %s=%s, which no cluster has", label, r.In[0]),
		Hint:    fmt.Sprintf("the values of %s are: %s", label, words.List(values)),
	}, true
}

func (c selectorCheck) checkStages() {
	var stages []stageSpec
	if !c.peek(&stages, "fleet", "stages") {
		return
	}
	left := slices.Clone(c.clusters)
	for i, stage := range stages {
		path := model.Path{"fleet", "stages", strconv.Itoa(i), "selector"}
		isLive := c.checkSelector(stage.Selector, "stage "+stage.Name, path)
		before := len(left)
		left = slices.DeleteFunc(left, stage.Selector.selects)
		// A stage for all the rest is there for whatever comes.
		if isLive && len(left) == before && len(stage.Selector) > 0 {
			c.warnAt(path, diag.Finding{
				Message: fmt.Sprintf("stage %s is empty: earlier stages take every cluster that it selects",
					stage.Name),
				Hint: "a cluster is in the first stage that selects it; move this one up, or narrow the others",
			})
		}
	}
}

// checkOverrides sees the overrides that the addon has on every cluster, and not those that an `if` adds.
func (c selectorCheck) checkOverrides(d *definition) {
	name := d.declared.Name
	// An addon that is switched off on purpose keeps its values.
	isPlaced := func(cluster *ClusterSpec) bool { return cluster.addonEntries[name].setsEnabled || d.selects(cluster) }
	isAnyPlaced := slices.ContainsFunc(c.clusters, isPlaced)
	for i := range manifest.List(export(child(d.value, "overrides"), 1)) {
		path := extend(d.path, "overrides", strconv.Itoa(i), "selector")
		var selector Selector
		if !c.peek(&selector, path...) || !c.checkSelector(selector, "an override", path) {
			continue
		}
		if c.isOwn(path) && isAnyPlaced && !c.selectsAny(selector, isPlaced) {
			c.warnAt(path, diag.Finding{
				Message: fmt.Sprintf("this override selects only clusters on which %s is off", name),
				Hint:    "an override turns nothing on; widen the addon's selector, or remove the override",
			})
		}
	}
}

func (c selectorCheck) checkClusterOverrides(d *definition) {
	name := d.declared.Name
	for _, cluster := range c.clusters {
		entry := cluster.addonEntries[name]
		path := model.Path{"clusters", cluster.Name, "addons", name}
		if !entry.overrides || entry.setsEnabled || d.selects(cluster) || !c.isOwn(path) {
			continue
		}
		reason := "it has no selector"
		if d.selector != nil {
			reason = d.selector.reason(cluster.Labels)
		}
		subject := withinCluster(cluster.Name)
		subject.Addon = name
		c.warn(diag.Finding{
			Rule:    ruleid.UnusedEntry,
			At:      c.locate(path...),
			Field:   path,
			Message: fmt.Sprintf("cluster %s overrides %s, which is off there because %s", cluster.Name, name, reason),
			Hint:    "add enabled: true to turn it on, or enabled: false to keep the override for later",
			Subject: subject,
		})
	}
}

func (s Selector) selects(cluster *ClusterSpec) bool { return s.Matches(cluster.Labels) }

func (d *definition) selects(cluster *ClusterSpec) bool {
	return d.selector != nil && d.selector.selects(cluster)
}
