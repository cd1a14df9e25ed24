package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return errors.New("use one of " + strings.Join(c.allowed, ", "))
	}
	*c.value = value
	return nil
}

// choiceFlag adds a flag whose default is the first of the allowed words.
func choiceFlag(command *cobra.Command, value *string, name, usage string, allowed ...string) {
	*value = allowed[0]
	command.Flags().Var(choice{value, allowed}, name, usage)
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}
