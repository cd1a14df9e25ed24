package testenv

import "math/rand/v2"

// Mutants returns the samples and a few hundred splices of them, the same on
// every run. As a fuzz target's seeds, they make `go test` a short fuzzing run.
func Mutants(samples ...string) []string {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		host := samples[r.IntN(len(samples))]
		donor := samples[r.IntN(len(samples))]
		at := r.IntN(len(host) + 1)
		from := r.IntN(len(donor) + 1)

		inserted := donor[from:min(from+r.IntN(8), len(donor))]
		rest := host[min(at+r.IntN(4), len(host)):]
		samples = append(samples, host[:at]+inserted+rest)
	}
	return samples
}
