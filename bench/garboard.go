//go:build unix

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// sample is one timed process.
type sample struct {
	wall time.Duration
	// peak is its largest resident size, in bytes.
	peak int64
}

// fleetTimes holds the median of each case for one size of fleet.
type fleetTimes struct {
	size                                       int
	cold, distinct, edit, check, diff, publish sample
}

func measure(command *exec.Cmd) (sample, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	started := time.Now()
	if err := command.Run(); err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%s", command.Args[:2], err, &stderr)
	}
	usage := command.ProcessState.SysUsage().(*syscall.Rusage)
	peak := int64(usage.Maxrss) //nolint:unconvert // 32 bits on some systems
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return sample{time.Since(started), peak}, nil
}

func (s settings) command(f fleet, program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir = f.dir
	command.Env = append(os.Environ(),
		"GARBOARD_MIRROR="+filepath.Join(s.shared, "mirror"),
		"GARBOARD_CACHE="+f.dir+"-cache",
		"GIT_AUTHOR_NAME=bench", "GIT_AUTHOR_EMAIL=bench@example.com",
		"GIT_COMMITTER_NAME=bench", "GIT_COMMITTER_EMAIL=bench@example.com",
	)
	return command
}

// median times garboard after each call of prepare. The peak is the largest of all runs.
func (s settings) median(f fleet, prepare func() error, args ...string) (sample, error) {
	var samples []sample
	var peak int64
	for range s.runs {
		if err := prepare(); err != nil {
			return sample{}, err
		}
		// What preparing wrote or removed should not be flushed on garboard's time.
		syscall.Sync()
		one, err := measure(s.command(f, s.garboard, args...))
		if err != nil {
			return sample{}, err
		}
		samples = append(samples, one)
		peak = max(peak, one.peak)
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
	fastest := samples[0].wall.Round(time.Millisecond)
	slowest := samples[len(samples)-1].wall.Round(time.Millisecond)
	log.Println(filepath.Base(f.dir), args, fastest, "to", slowest)
	return sample{samples[len(samples)/2].wall, peak}, nil
}

func (f fleet) empty() error {
	return errors.Join(os.RemoveAll(f.dir+"-cache"), os.RemoveAll(filepath.Join(f.dir, "rendered")))
}

func (s settings) timeFleet(size int) (times fleetTimes, err error) {
	times.size = size
	shared, err := s.generate(size, false)
	if err != nil {
		return times, err
	}
	distinct, err := s.generate(size, true)
	defer func() { err = errors.Join(err, shared.empty(), distinct.empty()) }()
	step := func(result *sample, f fleet, prepare func() error, args ...string) {
		if err == nil {
			*result, err = s.median(f, prepare, args...)
		}
	}
	git := func(args ...string) error { return s.command(shared, "git", args...).Run() }
	edits := 0
	edit := func() error {
		edits++
		return shared.writeCluster(0, fmt.Sprintf("edit%d.example.com", edits))
	}
	commit := func() error {
		return errors.Join(edit(), git("add", "--", ".", ":!rendered"), git("commit", "-qm", "Edit a cluster"))
	}
	step(&times.cold, shared, shared.empty, "compile")
	step(&times.edit, shared, edit, "compile")
	step(&times.check, shared, func() error { return nil }, "compile", "--check")
	if err == nil {
		err = errors.Join(git("init", "-q"), commit(), s.command(shared, s.garboard, "publish").Run())
	}
	step(&times.diff, shared, edit, "diff")
	step(&times.publish, shared, commit, "publish")
	err = errors.Join(err, shared.empty())
	if size > 100 {
		s.runs = 1 // each takes minutes
	}
	step(&times.distinct, distinct, distinct.empty, "compile")
	return times, err
}
