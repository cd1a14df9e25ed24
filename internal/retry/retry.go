// Package retry holds the one policy for servers that fail for a while: registries, chart repositories and git hosts.
package retry

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	mostFailures = 6
	// mostRefusals applies to a rate limit, under which the downloads of a run have to take turns.
	mostRefusals = 30
	// patience bounds all the pauses together, whatever the server asks for.
	patience = 2 * time.Minute
)

// Policy doubles its pause four times, and varies each pause by half.
type Policy struct{ FirstPause time.Duration }

// Default is the policy outside tests.
var Default = Policy{FirstPause: 250 * time.Millisecond}

// Passing is a failure that may not last.
type Passing struct {
	Err error
	// Status and RetryAfter come from the HTTP response, if there was one.
	Status     int
	RetryAfter string
}

func (p *Passing) Error() string { return p.Err.Error() }
func (p *Passing) Unwrap() error { return p.Err }

// wait reads Retry-After, which is a number of seconds or a date.
func (p *Passing) wait() time.Duration {
	if seconds, err := strconv.ParseUint(p.RetryAfter, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(p.RetryAfter); err == nil {
		return min(max(0, time.Until(date)), patience)
	}
	return 0
}

// MayPass reports whether an HTTP status is worth another attempt.
func MayPass(status int) bool {
	return status >= http.StatusInternalServerError ||
		status == http.StatusTooManyRequests ||
		status == http.StatusRequestTimeout
}

// Do runs attempt again for as long as it returns a Passing, within the policy. It returns the last error.
func (p Policy) Do(ctx context.Context, attempt func() error) error {
	pauses := &schedule{ExponentialBackOff: backoff.ExponentialBackOff{
		InitialInterval:     p.FirstPause,
		MaxInterval:         16 * p.FirstPause,
		Multiplier:          2,
		RandomizationFactor: 0.5,
	}}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := attempt()
		pauses.last, _ = errors.AsType[*Passing](err)
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	return err
}

// schedule adds the library's pause to Retry-After, so that those who were refused together do not return together.
type schedule struct {
	backoff.ExponentialBackOff
	last               *Passing
	failures, refusals int
	paused             time.Duration
}

func (s *schedule) NextBackOff() time.Duration {
	switch {
	case s.last == nil:
		return backoff.Stop
	case s.last.Status == http.StatusTooManyRequests:
		s.refusals++
	default:
		s.failures++
	}
	pause := s.last.wait() + s.ExponentialBackOff.NextBackOff()
	s.paused += pause
	if s.failures == mostFailures || s.refusals == mostRefusals || s.paused > patience {
		return backoff.Stop
	}
	return pause
}
