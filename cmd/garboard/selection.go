package main

import (
	"strings"

	"github.com/gobwas/glob"
	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler/model"
)

// selectionOptions holds the flags that pick a part of the fleet.
type selectionOptions struct {
	clusters     []string
	addons       []string
	requirements []string
	stage        string
}

func (a *app) selectionFlags(command *cobra.Command) *selectionOptions {
	s := &selectionOptions{}
	flags := command.Flags()
	flags.StringArrayVar(&s.clusters, "cluster", nil, "only the clusters that match `GLOB`; may be repeated")
	flags.StringArrayVar(&s.addons, "addon", nil, "only the addons that match `GLOB`; may be repeated")
	flags.StringArrayVarP(&s.requirements, "selector", "l", nil,
		"only the clusters whose `LABELS` match, written as for kubectl")
	flags.StringVar(&s.stage, "stage", "", "only the clusters of the stage `NAME`")
	_ = command.RegisterFlagCompletionFunc("cluster",
		func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			return a.completeClusters(command, nil, typed)
		})
	return s
}

func (s *selectionOptions) selection() model.Selection {
	labels := strings.Join(s.requirements, ",")
	return model.Selection{Clusters: s.clusters, Addons: s.addons, Labels: labels, Stage: s.stage}
}

// onlyClusters selects clusters by their exact names.
func onlyClusters(names ...string) model.Selection {
	var selection model.Selection
	for _, name := range names {
		selection.Clusters = append(selection.Clusters, glob.QuoteMeta(name))
	}
	return selection
}
