package retry_test

import (
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/garboard/garboard/internal/retry"
)

func TestPolicy(t *testing.T) {
	const second = time.Second
	// The clock of synctest starts at midnight on this day.
	const inAMinute = "Sat, 01 Jan 2000 00:01:00 GMT"
	failure := errors.New("failure")
	answer := func(status int, retryAfter string) error {
		return &retry.Passing{Err: failure, Status: status, RetryAfter: retryAfter}
	}
	for name, test := range map[string]struct {
		err         error
		attempts    int
		least, most time.Duration
	}{
		"a lasting failure":     {failure, 1, 0, 0},
		"a server error":        {answer(http.StatusBadGateway, "soon"), 6, 3 * second, 12 * second},
		"a rate limit":          {answer(http.StatusTooManyRequests, "50"), 3, 100 * second, 102 * second},
		"a date":                {answer(http.StatusServiceUnavailable, inAMinute), 6, 63 * second, 72 * second},
		"a wait of a whole day": {answer(http.StatusTooManyRequests, "86400"), 1, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			attempts := 0
			err := retry.Default.Do(t.Context(), func() error {
				attempts++
				return test.err
			})
			took := time.Since(start)
			if !errors.Is(err, failure) || attempts != test.attempts || took < test.least || took > test.most {
				t.Errorf("%s: %v after %d attempts and %v", name, err, attempts, took)
			}
		})
	}
}

// ECR Public allows one anonymous pull a second.
func TestManyTakeTurnsUnderARateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const downloads = 20
		allowed := time.NewTicker(time.Second)
		defer allowed.Stop()
		results := make(chan error)
		for range downloads {
			go func() {
				results <- retry.Default.Do(t.Context(), func() error {
					select {
					case <-allowed.C:
						return nil
					default:
						return &retry.Passing{Err: errors.New("limited"), Status: http.StatusTooManyRequests}
					}
				})
			}()
		}
		for range downloads {
			if err := <-results; err != nil {
				t.Error(err)
			}
		}
	})
}
