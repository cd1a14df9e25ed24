package retry

import (
	"errors"
	"net/http"
)

// Transport repeats each request that gets a passing status, and returns the last response.
// A download of several requests thus keeps its progress under a rate limit.
func (p Policy) Transport(next http.RoundTripper) http.RoundTripper { return transport{p, next} }

type transport struct {
	policy Policy
	next   http.RoundTripper
}

var errStatus = errors.New("the status may pass")

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil && request.GetBody == nil {
		return t.next.RoundTrip(request)
	}
	var response *http.Response
	err := t.policy.Do(request.Context(), func() (err error) {
		attempt := request.Clone(request.Context())
		if response != nil {
			response.Body.Close()
			if request.Body != nil {
				attempt.Body, err = request.GetBody()
			}
		}
		if err == nil {
			response, err = t.next.RoundTrip(attempt) //nolint:bodyclose // by the next attempt, or the caller
		}
		if err != nil || !MayPass(response.StatusCode) {
			return err
		}
		return &Passing{Err: errStatus, Status: response.StatusCode, RetryAfter: response.Header.Get("Retry-After")}
	})
	if err == nil || errors.Is(err, errStatus) {
		return response, nil
	}
	if response != nil {
		response.Body.Close()
	}
	return nil, err
}
