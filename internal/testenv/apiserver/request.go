package apiserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// Refusal is an answer other than success.
type Refusal struct {
	Code    int
	Message string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%d: %s", r.Code, r.Message) }

// HasCode reports whether an error is a Refusal with an HTTP status.
func HasCode(err error, code int) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.Code == code
}

// Do sends a request as the administrator, and decodes the answer into result unless that is nil.
// The body of a PATCH is a JSON merge patch.
func (s *Server) Do(method, path string, body []byte, result any) error {
	response, err := s.send(context.Background(), method, path, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	if result == nil {
		return nil
	}
	return json.NewDecoder(response.Body).Decode(result)
}

// Watch passes each object of a collection to visit, and again whenever it changes.
// It returns when the context ends or the server closes the watch.
func (s *Server) Watch(ctx context.Context, collection string, visit func(object json.RawMessage)) error {
	// Without a version, the server first waits for its cache to catch up with etcd. If other clusters write to the
	// same etcd, the cache of a quiet resource never does.
	response, err := s.send(ctx, http.MethodGet, collection+"?watch=true&resourceVersion=0", nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	events := json.NewDecoder(response.Body)
	for {
		var event struct {
			Type   string
			Object json.RawMessage
		}
		if err := events.Decode(&event); err != nil {
			return err
		}
		if event.Type == "ADDED" || event.Type == "MODIFIED" {
			visit(event.Object)
		}
	}
}

// send returns a response of success, whose body the caller closes.
func (s *Server) send(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}

	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}

	defer response.Body.Close()
	status := struct{ Message string }{response.Status}
	_ = json.NewDecoder(response.Body).Decode(&status)
	return nil, &Refusal{Code: response.StatusCode, Message: status.Message}
}
