package rules

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
)

// message is a finding's text together with the values in it, so that findings
// can be compared without reading the text back.
type message struct {
	text   string
	format string
	args   []any
}

// sayf formats a message. Pass it Applications and objects themselves, not their names.
func sayf(format string, args ...any) message {
	return message{text: fmt.Sprintf(format, args...), format: format, args: args}
}

func (m message) String() string { return m.text }

// anonymous returns the text as it would be if the Applications and objects in it had no names.
func (m message) anonymous() string {
	args := slices.Clone(m.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case message:
			args[i] = arg.anonymous()
		case *deployment.Application:
			args[i] = arg.Addon
		case deployment.Item:
			args[i] = arg.Kind
		case model.Resource:
			args[i] = arg.Kind
		case *model.Object:
			args[i] = arg.Kind
		}
	}
	return fmt.Sprintf(m.format, args...)
}
