package apiserver

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/testenv/process"
)

const crdPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/"

// Install creates the namespaces that the objects are in, and those of their
// CRDs that define one of them. It replaces the CRDs of an earlier call.
func (s *Server) Install(t testing.TB, objects []*model.Object) {
	t.Helper()
	created := map[string]bool{}
	for _, object := range objects {
		if object.Namespace != "" && !created[object.Namespace] {
			s.CreateNamespace(t, object.Namespace)
			created[object.Namespace] = true
		}
	}

	wanted := crdsInUse(objects)
	for name, installed := range s.crds {
		crd, ok := wanted[name]
		if !ok || crd.Object.Digest != installed.Object.Digest {
			s.deleteCRD(t, name)
		}
	}
	for name, crd := range wanted {
		if _, installed := s.crds[name]; !installed {
			s.createCRD(t, crd)
		}
	}
}

// CRD returns the installed definition of an object's kind.
func (s *Server) CRD(object *model.Object) (kube.CRD, bool) {
	for _, crd := range s.crds {
		if defines(crd, object) {
			return crd, true
		}
	}
	return kube.CRD{}, false
}

// CreateNamespace makes a namespace, unless it is there.
func (s *Server) CreateNamespace(t testing.TB, name string) {
	t.Helper()
	body := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": %q}}`, name)
	err := s.Do(http.MethodPost, "/api/v1/namespaces", []byte(body), nil)
	if !HasCode(err, http.StatusConflict) {
		check(t, err)
	}
}

// crdsInUse returns, by name, the CRDs among objects that define another of them.
func crdsInUse(objects []*model.Object) map[string]kube.CRD {
	used := map[string]kube.CRD{}
	for _, object := range objects {
		crd, isCRD := kube.ParseCRD(object)
		if isCRD && slices.ContainsFunc(objects, func(other *model.Object) bool { return defines(crd, other) }) {
			used[object.Name] = crd
		}
	}
	return used
}

func defines(crd kube.CRD, object *model.Object) bool {
	return crd.Kind == object.Kind && crd.Group == object.Group()
}

func (s *Server) createCRD(t testing.TB, crd kube.CRD) {
	t.Helper()
	// No conversion webhook runs here, and the server must not try to reach one.
	withoutWebhook, err := manifest.New(manifest.With(crd.Object.Body(), nil, "spec", "conversion"))
	check(t, err)
	if err := s.Create(withoutWebhook); err != nil {
		t.Fatalf("the API server refuses %s: %v", crd.Object, err)
	}
	s.crds[crd.Object.Name] = crd

	for _, version := range crd.Versions {
		process.Await(t, crd.Object.Name, func() bool { return s.discovers(crd.Group+"/"+version, crd.Plural) })
	}
}

// discovers reports whether the server's discovery lists a resource.
func (s *Server) discovers(groupVersion, plural string) bool {
	type resource struct{ Name string }
	var served struct{ Resources []resource }
	err := s.Do(http.MethodGet, "/apis/"+groupVersion, nil, &served)
	return err == nil && slices.Contains(served.Resources, resource{plural})
}

func (s *Server) deleteCRD(t testing.TB, name string) {
	t.Helper()
	check(t, s.Do(http.MethodDelete, crdPath+name, nil, nil))
	process.Await(t, "the removal of "+name, func() bool {
		return HasCode(s.Do(http.MethodGet, crdPath+name, nil, nil), http.StatusNotFound)
	})
	delete(s.crds, name)
}
