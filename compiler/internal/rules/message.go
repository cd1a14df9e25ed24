package rules

import (
	"fmt"
	"slices"
	"strings"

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

// without returns the text as it would be if an Application, and the objects
// that are named after it, did not have that name.
func (m message) without(application string) string {
	anonymous := func(object *model.Object) string {
		return object.Kind + "/" + strings.TrimPrefix(object.Name, application)
	}
	args := slices.Clone(m.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case message:
			args[i] = arg.without(application)
		case *deployment.Application:
			if arg.Addon == "" && arg.Name == application {
				args[i] = ""
			}
		case deployment.Item:
			args[i] = anonymous(arg.Object)
		case model.Resource:
			args[i] = anonymous(arg.Object)
		case *model.Object:
			args[i] = anonymous(arg)
		}
	}
	return fmt.Sprintf(m.format, args...)
}
