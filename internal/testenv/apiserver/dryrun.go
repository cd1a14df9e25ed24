package apiserver

import (
	"cmp"
	"net/http"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
)

// Accepts fails the test for each of one cluster's objects that the server
// refuses in a strict dry run. The objects must include the CRDs of their kinds.
// It may be called for one cluster after another, but not concurrently.
func (s *Server) Accepts(t testing.TB, objects []*model.Object) {
	t.Helper()
	s.Install(t, objects)

	// A CRD takes long to check, and clusters share most of theirs.
	isAccepted := func(object *model.Object) bool { return s.acceptedCRDs[object.Digest] }
	unchecked := slices.DeleteFunc(slices.Clone(objects), isAccepted)
	for i, err := range s.DryRunAll(unchecked) {
		object := unchecked[i]
		if err != nil {
			t.Errorf("the API server refuses %s: %v", object, err)
		} else if object.Kind == "CustomResourceDefinition" {
			s.acceptedCRDs[object.Digest] = true
		}
	}
}

// DryRunAll returns the result of DryRun for each object.
func (s *Server) DryRunAll(objects []*model.Object) []error {
	results := make([]error, len(objects))
	var group errgroup.Group
	// While a CRD is new, the server delays each request for its kind by two seconds, so send many at once.
	group.SetLimit(16)
	for i, object := range objects {
		group.Go(func() error {
			results[i] = s.DryRun(object)
			return nil
		})
	}
	_ = group.Wait()
	return results
}

// DryRun asks whether the server would create an object, with strict field validation.
// A name that is taken does not count as a refusal, since the server checks that last.
func (s *Server) DryRun(object *model.Object) error {
	err := s.post(object, "?fieldValidation=Strict&dryRun=All")
	if HasCode(err, http.StatusConflict) {
		return nil
	}
	return err
}

// Create stores an object of a built-in kind, or of one that Install added.
func (s *Server) Create(object *model.Object) error { return s.post(object, "?fieldValidation=Strict") }

func (s *Server) post(object *model.Object, query string) error {
	plural, isBuiltin := kube.Plural(object.Group(), object.Kind)
	namespaced, _ := kube.Builtin(object.Group(), object.Kind)
	crd, isCustom := s.CRD(object)
	if isCustom {
		plural, namespaced = crd.Plural, crd.Namespaced
	} else if !isBuiltin {
		return &Refusal{Code: http.StatusNotFound, Message: "no CRD is installed for " + object.Kind}
	}

	path := "/apis/" + object.APIVersion
	if object.Group() == "" {
		path = "/api/" + object.APIVersion
	}
	if namespaced {
		path += "/namespaces/" + cmp.Or(object.Namespace, "default")
	}
	return s.Do(http.MethodPost, path+"/"+plural+query, object.JSON, nil)
}
