package program

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// The ways in which a command can pass its Limits.
var (
	ErrSilent   = errors.New("it did not answer in time")
	ErrTooLarge = errors.New("it sent too much")
)

// Limits bound one command.
type Limits struct {
	// Connect bounds connecting over HTTP, Answer a silence before the server has spoken, and Stall one after.
	Connect, Answer, Stall time.Duration
	// Bytes bounds what is received; 0 means no limit.
	Bytes int64
}

// Command is one run of git. Only Args can be seen by other users.
type Command struct {
	Args        []string
	Input       string
	Settings    Settings
	Environment []string
	Limits      Limits
}

// inherited are the variables that would point git at the user's repository, as in a hook, repeat its settings,
// write credentials to a trace, or open a dialog.
var inherited = []string{
	"GIT_DIR=", "GIT_COMMON_DIR=", "GIT_WORK_TREE=", "GIT_IMPLICIT_WORK_TREE=", "GIT_INDEX_FILE=", "GIT_PREFIX=",
	"GIT_OBJECT_DIRECTORY=", "GIT_ALTERNATE_OBJECT_DIRECTORIES=", "GIT_QUARANTINE_PATH=", "GIT_SHALLOW_FILE=",
	"GIT_GRAFT_FILE=", "GIT_NAMESPACE=", "GIT_CONFIG", "GIT_TRACE", "GIT_CURL_VERBOSE=", "SSH_ASKPASS",
}

func (s *Scratch) environment(c Command) []string {
	settings := slices.Concat(c.Settings, Settings{
		{"core.hookspath", s.path("hooks")},
		{"core.commitgraph", "false"},
		// The refs of a borrowed clone may have a history that is cut short.
		{"core.alternaterefsprefixes", "refs/none/"},
		{"fetch.unpacklimit", "1"},
		// The sparse walk would send a file again that has only moved.
		{"pack.usesparse", "false"},
		{"push.negotiate", "false"},
		{"color.remote", "never"},
		{"color.ui", "never"},
	})
	return slices.Concat(environmentWithout(inherited...), c.Environment, settings.variables(), []string{
		"GIT_DIR=" + s.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + s.path("global"),
		"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never",
		"GIT_HTTP_LOW_SPEED_LIMIT=1", fmt.Sprint("GIT_HTTP_LOW_SPEED_TIME=", math.Ceil(c.Limits.Stall.Seconds())),
		// Report reads these traces, and git's messages in English.
		"GIT_TRACE_BARE=1", "GIT_TRACE_PACKET=2", "GIT_TRACE_CURL=2", "GIT_TRACE_CURL_NO_DATA=1", "LC_ALL=C",
		// Only the trace tells which login a helper or .netrc gave. It goes to no file, and is never shown.
		"GIT_TRACE_REDACT=0",
	})
}

// Run returns what git printed, even if it failed.
func (s *Scratch) Run(ctx context.Context, c Command) (output []byte, report *Report, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watch := newWatcher(c.Limits, func() { stop(ErrSilent) })
	defer watch.timer.Stop()
	// Unlike a pipe, a file is whole when git ends, even if an SSH master connection lives on.
	stdout, err := os.Create(s.path("output"))
	if err != nil {
		return nil, &watch.Report, err
	}
	defer stdout.Close()

	command := exec.CommandContext(ctx, "git", c.Args...)
	command.Dir = s.git.dir
	command.Env = s.environment(c)
	command.Stdin = strings.NewReader(c.Input)
	command.Stdout = stdout
	command.Stderr = watch
	command.WaitDelay = time.Second
	detach(command)

	if c.Limits.Bytes > 0 {
		go s.limitSize(ctx, c.Limits.Bytes, stop)
	}
	err = command.Run()
	watch.endLine()
	switch {
	case errors.Is(err, exec.ErrWaitDelay):
		err = nil
	case err != nil && ctx.Err() != nil:
		return nil, &watch.Report, context.Cause(ctx)
	}
	output, readErr := os.ReadFile(stdout.Name())
	return output, &watch.Report, errors.Join(err, readErr)
}

func (s *Scratch) limitSize(ctx context.Context, limit int64, stop context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond):
		}
		if s.size() > limit {
			stop(ErrTooLarge)
		}
	}
}
