// Package process runs servers for the length of a test.
package process

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// Process is a running program. It stops when its test ends.
type Process struct {
	// Name is the name that the program was called by.
	Name string
	// Log is the file that holds all it has printed.
	Log string

	command *exec.Cmd
	exited  chan struct{}
}

// Start runs a command. `go test -artifacts` keeps its log.
func Start(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	name := filepath.Base(command.Args[0])
	log, err := os.CreateTemp(t.ArtifactDir(), name+"-*.log")
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()

	command.Stdout = log
	command.Stderr = log
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}

	p := &Process{Name: name, Log: log.Name(), command: command, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = command.Wait()
	}()
	t.Cleanup(p.Stop)
	return p
}

// Stop kills the program and waits until it is gone.
func (p *Process) Stop() {
	_ = p.command.Process.Kill()
	<-p.exited
}

// Panicked reports whether the program has ended with a Go panic.
func (p *Process) Panicked() bool {
	select {
	case <-p.exited:
		text, _ := os.ReadFile(p.Log)
		return bytes.Contains(text, []byte("\npanic: "))
	default:
		return false
	}
}

// RequireRunning fails the test, with the end of the log, if the program has ended.
func (p *Process) RequireRunning(t testing.TB) {
	t.Helper()
	select {
	case <-p.exited:
		text, _ := os.ReadFile(p.Log)
		t.Fatalf("%s stopped:\n%s", p.Name, text[max(0, len(text)-2000):])
	default:
	}
}

// FreePorts returns distinct ports on which nothing listens at 127.0.0.1.
func FreePorts(t testing.TB, count int) []string {
	t.Helper()
	var ports []string
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		// Each stays open until the end, so that no port is handed out twice.
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// Await asks until ready returns true. It fails the test after two minutes, or as soon as one of the servers ends.
func Await(t testing.TB, what string, ready func() bool, servers ...*Process) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for !ready() {
		for _, server := range servers {
			server.RequireRunning(t)
		}
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(100 * time.Millisecond)
	}
}
