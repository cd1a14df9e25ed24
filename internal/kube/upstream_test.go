package kube_test

import (
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/testenv/apiserver"
)

func TestKindsFollowTheLifecycleOfTheGoTypes(t *testing.T) {
	// The types say 1.19 for these, but they are as old as their group's v1.
	misdated := []string{"LocalSubjectAccessReview", "SelfSubjectAccessReview", "SelfSubjectRulesReview"}
	notResources := []string{"Scale", "TokenRequest", "RangeAllocation"}
	for gvk, goType := range scheme.Scheme.AllKnownTypes() {
		value := reflect.New(goType).Interface()
		_, hasMetadata := value.(metav1.Object)
		isSubresource := gvk.Group == "policy" && gvk.Kind == "Eviction"
		if !hasMetadata || isSubresource || slices.Contains(notResources, gvk.Kind) {
			continue
		}
		served := func(minor int) kube.Availability {
			return kube.Served(release(minor), gvk.GroupVersion().String(), gvk.Kind)
		}
		if served(37).State == kube.Unknown {
			t.Errorf("%s is not in the table", gvk)
		}
		life, isDated := value.(interface{ APILifecycleIntroduced() (int, int) })
		if isDated && !slices.Contains(misdated, gvk.Kind) {
			if _, minor := life.APILifecycleIntroduced(); served(minor).Since != release(minor) {
				t.Errorf("%s came in 1.%d; got %+v", gvk, minor, served(minor))
			}
		}
		if life, ok := value.(interface{ APILifecycleRemoved() (int, int) }); ok {
			_, minor := life.APILifecycleRemoved()
			wentThen := served(minor).State == kube.Removed && served(minor-1).State != kube.Removed
			if minor <= 37 && !wentThen {
				t.Errorf("%s went in 1.%d; got %+v", gvk, minor, served(minor))
			}
		}
	}
}

func TestKindsMatchTheDiscoveryOfARealServer(t *testing.T) {
	server := apiserver.Start(t)
	var groups metav1.APIGroupList
	if err := server.Do(http.MethodGet, "/apis", nil, &groups); err != nil {
		t.Fatal(err)
	}
	paths := map[string]string{"/api/v1": ""}
	for _, group := range groups.Groups {
		for _, version := range group.Versions {
			paths["/apis/"+version.GroupVersion] = group.Name
		}
	}
	var want []string
	for path, group := range paths {
		var list metav1.APIResourceList
		if err := server.Do(http.MethodGet, path, nil, &list); err != nil {
			t.Fatal(err)
		}
		want = append(want, list.GroupVersion)
		for _, resource := range list.APIResources {
			if strings.Contains(resource.Name, "/") {
				continue
			}
			want = append(want, list.GroupVersion+"/"+resource.Kind)
			namespaced, _ := kube.Builtin(group, resource.Kind)
			plural, _ := kube.Plural(group, resource.Kind)
			if plural != resource.Name || namespaced != resource.Namespaced {
				t.Errorf("%s: got %q, namespaced %t; want %q, %t",
					resource.Kind, plural, namespaced, resource.Name, resource.Namespaced)
			}
		}
	}
	slices.Sort(want)
	if diff := cmp.Diff(want, kube.BuiltinAPIs(server.Version)); diff != "" {
		t.Error(diff)
	}
}
