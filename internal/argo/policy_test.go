package argo

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/testenv"
)

// Each verdict in projects.json was confirmed by running Argo CD 3.5.1's own matching code.
func TestProjectsMatchAsInArgoCD(t *testing.T) {
	data, err := os.ReadFile("testdata/projects.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name, Why   string
		Project     *Policy
		Source      *string
		Destination *model.Destination
		Resource    *struct {
			GroupKind
			Namespaced bool
		}
		Permitted bool
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases", err)
	}
	for _, c := range cases {
		var got bool
		switch {
		case c.Source != nil:
			got = c.Project.PermitsSource(*c.Source)
		case c.Destination != nil:
			got = c.Project.PermitsDestination(*c.Destination)
		default:
			got = c.Project.PermitsResource(c.Resource.GroupKind, c.Resource.Namespaced)
		}
		if got != c.Permitted {
			t.Errorf("%s: permitted = %t. %s", c.Name, got, c.Why)
		}
	}
}

func TestOCIRepositoryMatchesWithOrWithoutItsScheme(t *testing.T) {
	for _, c := range []struct {
		entries []string
		want    bool
	}{
		{[]string{"oci://registry.example.com/charts"}, true},
		{[]string{"registry.example.com/charts"}, true},
		{[]string{"registry.example.com/*"}, true},
		{[]string{"registry.example.com/other"}, false},
		{[]string{"*", "!registry.example.com/charts"}, false},
		{[]string{"*", "!oci://registry.example.com/**"}, false},
	} {
		policy := &Policy{SourceRepos: c.entries}
		if got := policy.PermitsSource(Spellings("oci://registry.example.com/charts")...); got != c.want {
			t.Errorf("%v: permitted = %t", c.entries, got)
		}
	}
}

func FuzzProjectMatching(f *testing.F) {
	for _, pattern := range testenv.Mutants("*", "!*", "https://h/**", "{a,}", "[", "git@h:a/*", "{}") {
		f.Add(pattern, "https://h/a")
	}
	f.Fuzz(func(t *testing.T, pattern, value string) {
		if IsDeny(pattern) || IsDeny(NormalizeURL(pattern)) || NormalizeURL(pattern) == "*" {
			return
		}
		allow := &Policy{SourceRepos: []string{pattern}}
		deny := &Policy{SourceRepos: []string{"*", "!" + pattern}}
		if allow.PermitsSource(value) == deny.PermitsSource(value) {
			t.Errorf("%q and its denial agree on %q", pattern, value)
		}
	})
}
