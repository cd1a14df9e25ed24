package apiserver

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

const crdPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/"

// Accepts fails the test for each of one cluster's objects that the server
// refuses in a strict dry run. The objects must include the CRDs of their kinds.
// It may be called for one cluster after another, but not concurrently.
func (s *Server) Accepts(t testing.TB, objects []*model.Object) {
	t.Helper()
	s.Install(t, objects)
	// A CRD takes long to check, and clusters share most of theirs.
	fresh := slices.DeleteFunc(slices.Clone(objects), func(o *model.Object) bool { return s.acceptedCRDs[o.Digest] })
	for i, err := range s.DryRunAll(fresh) {
		if err != nil {
			t.Errorf("the API server refuses %s: %v", fresh[i], err)
		} else if fresh[i].Kind == "CustomResourceDefinition" {
			s.acceptedCRDs[fresh[i].Digest] = true
		}
	}
}

// DryRunAll returns the result of DryRun for each object.
func (s *Server) DryRunAll(objects []*model.Object) []error {
	results := make([]error, len(objects))
	var group errgroup.Group
	// For the first seconds of a CRD, the server holds each request for two.
	group.SetLimit(16)
	for i, o := range objects {
		group.Go(func() error {
			results[i] = s.DryRun(o)
			return nil
		})
	}
	_ = group.Wait()
	return results
}

// Install creates the namespaces that the objects are in, and those of their
// CRDs that define one of them. It replaces the CRDs of an earlier call.
func (s *Server) Install(t testing.TB, objects []*model.Object) {
	t.Helper()
	namespaces, wanted := map[string]bool{"": true}, map[string]kube.CRD{}
	for _, o := range objects {
		if crd, ok := kube.ParseCRD(o); ok && slices.ContainsFunc(objects, func(o *model.Object) bool { return o.Kind == crd.Kind && o.Group() == crd.Group }) {
			wanted[o.Name] = crd
		}
		if !namespaces[o.Namespace] {
			namespaces[o.Namespace] = true
			s.createNamespace(t, o.Namespace)
		}
	}
	for name, old := range s.crds {
		if crd, ok := wanted[name]; !ok || crd.Object.Digest != old.Object.Digest {
			check(t, s.Do(http.MethodDelete, crdPath+name, nil, nil))
			await(t, "the removal of "+name, func() bool { return HasCode(s.Do(http.MethodGet, crdPath+name, nil, nil), http.StatusNotFound) })
			delete(s.crds, name)
		}
	}
	for name, crd := range wanted {
		if _, installed := s.crds[name]; !installed {
			s.createCRD(t, crd)
		}
	}
}

func (s *Server) createNamespace(t testing.TB, name string) {
	t.Helper()
	body := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": %q}}`, name)
	if err := s.Do(http.MethodPost, "/api/v1/namespaces", []byte(body), nil); !HasCode(err, http.StatusConflict) {
		check(t, err)
	}
}

func (s *Server) createCRD(t testing.TB, crd kube.CRD) {
	t.Helper()
	// No conversion webhook runs here, and the server must not try to reach one.
	local, err := manifest.New(manifest.With(crd.Object.Body(), nil, "spec", "conversion"))
	check(t, err)
	if err := s.Create(local); err != nil {
		t.Fatalf("the API server refuses %s: %v", crd.Object, err)
	}
	s.crds[crd.Object.Name] = crd
	for _, version := range crd.Versions {
		await(t, crd.Object.Name, func() bool {
			var served struct{ Resources []struct{ Name string } }
			return s.Do(http.MethodGet, "/apis/"+crd.Group+"/"+version, nil, &served) == nil &&
				slices.Contains(served.Resources, struct{ Name string }{crd.Plural})
		})
	}
}
