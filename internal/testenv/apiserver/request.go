package apiserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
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
func (s *Server) Do(method, path string, body []byte, result any) error {
	request, err := http.NewRequest(method, s.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		status := struct{ Message string }{response.Status}
		_ = json.NewDecoder(response.Body).Decode(&status)
		return &Refusal{Code: response.StatusCode, Message: status.Message}
	}
	if result == nil {
		return nil
	}
	return json.NewDecoder(response.Body).Decode(result)
}

// Create stores an object of a built-in kind, or of one that Install added.
func (s *Server) Create(o *model.Object) error { return s.post(o, "?fieldValidation=Strict") }

// DryRun asks whether the server would create an object, with strict field
// validation. That one of its name exists is no refusal: the server checks that last.
func (s *Server) DryRun(o *model.Object) error {
	if err := s.post(o, "?fieldValidation=Strict&dryRun=All"); !HasCode(err, http.StatusConflict) {
		return err
	}
	return nil
}

func (s *Server) post(o *model.Object, query string) error {
	plural, known := kube.Plural(o.Group(), o.Kind)
	namespaced, _ := kube.Builtin(o.Group(), o.Kind)
	if crd, ok := s.CRD(o); ok {
		plural, namespaced = crd.Plural, crd.Namespaced
	} else if !known {
		return &Refusal{Code: http.StatusNotFound, Message: "no CRD is installed for " + o.Kind}
	}
	path := "/apis/" + o.APIVersion
	if o.Group() == "" {
		path = "/api/" + o.APIVersion
	}
	if namespaced {
		path += "/namespaces/" + cmp.Or(o.Namespace, "default")
	}
	return s.Do(http.MethodPost, path+"/"+plural+query, o.JSON, nil)
}

// CRD returns the installed definition of an object's kind.
func (s *Server) CRD(o *model.Object) (kube.CRD, bool) {
	for _, crd := range s.crds {
		if crd.Kind == o.Kind && crd.Group == o.Group() {
			return crd, true
		}
	}
	return kube.CRD{}, false
}
