//go:build unix

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log"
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

// pair is the median of one case, for garboard and for the baseline.
type pair struct{ current, baseline sample }

// fleetTimes holds the cases for one size of fleet.
type fleetTimes struct {
	size                                       int
	cold, distinct, edit, check, diff, publish pair
	render                                     pair
	floor                                      floor
}

// lintTimes is a cold lint of one fleet.
type lintTimes struct {
	lintCase
	sample
}

type lintCase struct {
	shape shape
	size  int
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

// contender is a build of garboard with a fleet of its own, since two builds share no results.
type contender struct {
	program string
	*fleet
}

// contenders returns garboard, and then the baseline if there is one.
func (s settings) contenders(size int, shape shape) ([]contender, error) {
	f, err := s.generate(size, shape)
	all := []contender{{s.garboard, f}}
	if err != nil || s.baseline == "" {
		return all, err
	}
	s.work = filepath.Join(s.work, "baseline")
	f, err = s.generate(size, shape)
	return append(all, contender{s.baseline, f}), err
}

func (s settings) time(c contender, args ...string) (sample, error) {
	command := c.command(c.program, args...)
	command.Env = append(command.Env, "GARBOARD_MIRROR="+filepath.Join(s.shared, "mirror"))
	// What preparing wrote or removed should not be flushed on garboard's time.
	syscall.Sync()
	return measure(command)
}

// medians times each contender after each call of prepare. They take turns, so that the machine's moods hit both.
func (s settings) medians(contenders []contender, prepare func(*fleet) error, args ...string) (pair, error) {
	var samples [2][]sample
	for range s.runs {
		for i, each := range contenders {
			if err := prepare(each.fleet); err != nil {
				return pair{}, err
			}
			one, err := s.time(each, args...)
			if err != nil {
				return pair{}, err
			}
			wall := one.wall.Round(time.Millisecond)
			log.Println(filepath.Base(each.program), filepath.Base(each.dir), args, wall, one.peak>>20, "MiB")
			samples[i] = append(samples[i], one)
		}
	}
	return pair{median(samples[0]), median(samples[1])}, nil
}

// median returns the median time, with the largest peak of all runs.
func median(samples []sample) sample {
	if len(samples) == 0 {
		return sample{}
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
	largest := slices.MaxFunc(samples, func(a, b sample) int { return cmp.Compare(a.peak, b.peak) })
	return sample{samples[len(samples)/2].wall, largest.peak}
}

func (s settings) timeFleet(size int) (times fleetTimes, err error) {
	times.size = size
	shared, err := s.contenders(size, sharing)
	if err != nil {
		return times, err
	}
	unshared, err := s.contenders(size, distinct)
	step := func(result *pair, contenders []contender, prepare func(*fleet) error, args ...string) {
		if err == nil {
			*result, err = s.medians(contenders, prepare, args...)
		}
	}
	emptyAll := func(contenders []contender) {
		for _, each := range contenders {
			err = errors.Join(err, each.empty())
		}
	}
	step(&times.cold, shared, (*fleet).empty, "compile")
	step(&times.edit, shared, (*fleet).edit, "compile")
	step(&times.check, shared, func(*fleet) error { return nil }, "compile", "--check")
	for _, each := range shared {
		if err == nil {
			err = s.publishFirst(each)
		}
	}
	step(&times.diff, shared, (*fleet).edit, "diff")
	step(&times.publish, shared, (*fleet).commit, "publish")
	if err == nil {
		times.floor, err = timeWriting(shared[0].output())
	}
	emptyAll(shared)
	// The baseline has no such command.
	step(&times.render, shared[:1], (*fleet).emptyCache, "render", "c0000")
	if size > 100 {
		s.runs = 1 // each takes a minute
	}
	step(&times.distinct, unshared, (*fleet).empty, "compile")
	emptyAll(unshared)
	return times, err
}

func (s settings) publishFirst(c contender) error {
	if err := c.commit(); err != nil {
		return err
	}
	_, err := s.time(c, "publish")
	return err
}

func (s settings) timeLint(c lintCase) (lintTimes, error) {
	f, err := s.generate(c.size, c.shape)
	if err != nil {
		return lintTimes{}, err
	}
	s.runs = 1
	timed, err := s.medians([]contender{{s.garboard, f}}, (*fleet).emptyCache, "lint")
	return lintTimes{c, timed.current}, errors.Join(err, f.emptyCache())
}
