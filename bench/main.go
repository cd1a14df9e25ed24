//go:build unix

// Command bench times garboard beside an earlier build, `helm template` and helmfile, on the same
// charts and values, and prints the tables of docs/performance.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

type settings struct {
	garboard, baseline, shared, work, plot string
	runs, sample                           int
	sizes                                  []int
	// lintSize is the number of clusters in the largest fleet that is linted.
	lintSize int
}

func main() {
	log.SetFlags(0)
	var s settings
	flag.StringVar(&s.garboard, "garboard", "bin/garboard", "the binary to time")
	flag.StringVar(&s.baseline, "baseline", "", "another build of garboard, to time in turns with it")
	flag.IntVar(&s.lintSize, "lint", 10000, "the number of clusters to lint, and ten times that of hubs; 0 for none")
	flag.StringVar(&s.shared, "shared", "../shared", "the folder with mirror/ and fleets/eks")
	flag.StringVar(&s.work, "work", "", "generate the fleets here and keep them, instead of in a temporary folder")
	flag.StringVar(&s.plot, "plot", "", "write an SVG of time against fleet size to this file")
	flag.IntVar(&s.runs, "runs", 5, "how often to time each case; the median counts. 0 only generates the fleets")
	flag.IntVar(&s.sample, "sample", 10, "the number of clusters on which the peers are timed")
	sizes := flag.String("sizes", "10,100,1000", "the numbers of clusters")
	flag.Parse()
	for field := range strings.SplitSeq(*sizes, ",") {
		size, err := strconv.Atoi(field)
		if err != nil {
			log.Fatal("-sizes takes numbers with commas between them")
		}
		s.sizes = append(s.sizes, size)
	}
	if err := run(s); err != nil {
		log.Fatal(err)
	}
}

func run(s settings) (err error) {
	if s.work == "" {
		s.work, err = os.MkdirTemp("", "garboard-bench-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(s.work)
	}
	for _, path := range []*string{&s.garboard, &s.baseline, &s.shared, &s.work} {
		if *path != "" {
			*path, err = filepath.Abs(*path)
		}
		if err != nil {
			return err
		}
	}
	if s.runs == 0 {
		for _, size := range s.sizes {
			for _, shape := range []shape{sharing, distinct, ownHubs} {
				_, failed := s.generate(size, shape)
				err = errors.Join(err, failed)
			}
		}
		return err
	}
	var results []fleetTimes
	for _, size := range s.sizes {
		times, err := s.timeFleet(size)
		if err != nil {
			return fmt.Errorf("%d clusters: %w", size, err)
		}
		results = append(results, times)
	}
	var lints []lintTimes
	for _, each := range s.lintCases() {
		times, err := s.timeLint(each)
		if err != nil {
			return fmt.Errorf("linting %d clusters: %w", each.size, err)
		}
		lints = append(lints, times)
	}
	// The peers come last, as a process inherits its parent's peak memory, and checking them takes some.
	peers, err := s.timePeers()
	if err != nil {
		return err
	}
	fmt.Print(tables(peers, results), baselineTable(s.baseline, results), lintTable(lints))
	if s.plot == "" {
		return nil
	}
	return os.WriteFile(s.plot, []byte(plot(peers, results)), 0o644)
}

// lintCases has each fleet at two sizes, to show how the time grows.
func (s settings) lintCases() []lintCase {
	if s.lintSize == 0 {
		return nil
	}
	hubs := s.lintSize / 10
	return []lintCase{{sharing, s.lintSize / 10}, {sharing, s.lintSize}, {ownHubs, hubs / 10}, {ownHubs, hubs}}
}
