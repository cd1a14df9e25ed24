package argo

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/model"
)

type annotations = map[string]string

func TestHookAnnotations(t *testing.T) {
	for _, test := range []struct {
		annotations annotations
		isHook      bool
		phases      []SyncPhase
	}{
		{nil, false, []SyncPhase{Sync}},
		{annotations{HelmHookAnnotation: "crd-install"}, false, []SyncPhase{Sync}},
		{annotations{HelmHookAnnotation: "post-upgrade, pre-install"}, true, []SyncPhase{PreSync, PostSync}},
		{annotations{HelmHookAnnotation: "test"}, true, nil},
		{annotations{HookAnnotation: "SyncFail", HelmHookAnnotation: "pre-install"}, true, []SyncPhase{SyncFail}},
		{annotations{HookAnnotation: "Skip", HelmHookAnnotation: "pre-install"}, true, nil},
		{annotations{HookAnnotation: "PostDelete", HelmHookAnnotation: "pre-install"}, true, []SyncPhase{PreSync}},
		{annotations{HookAnnotation: "PreSyncc", HelmHookAnnotation: "post-install"}, true, []SyncPhase{PostSync}},
		{annotations{HookAnnotation: ""}, true, nil},
	} {
		object := &model.Object{Annotations: test.annotations}
		if got := IsHook(object); got != test.isHook {
			t.Errorf("IsHook(%v) = %t", test.annotations, got)
		}
		if got := SyncPhasesOf(object); !slices.Equal(got, test.phases) {
			t.Errorf("SyncPhasesOf(%v) = %v, want %v", test.annotations, got, test.phases)
		}
	}
}

func TestSyncOrder(t *testing.T) {
	objects := []*model.Object{
		{Kind: "Job", Name: "migrate", Annotations: annotations{HookAnnotation: "PreSync", WaveAnnotation: "9"}},
		{Kind: "Widget", Name: "weighted", Annotations: annotations{WaveAnnotation: "x", helmWeightAnnotation: "-2"}},
		{Kind: "Widget", Name: "early", Annotations: annotations{WaveAnnotation: "-1", helmWeightAnnotation: "5"}},
		{Kind: "Namespace", Name: "z"},
		{Kind: "ConfigMap", Name: "a"},
		{Kind: "ConfigMap", Name: "b"},
		{Kind: "Deployment", Name: "a"},
		{Kind: "Widget", Name: "a"},
		{Kind: "Certificate", Name: "b"},
		{Kind: "Namespace", Name: "late", Annotations: annotations{WaveAnnotation: "1"}},
		{Kind: "Job", Name: "smoke", Annotations: annotations{HelmHookAnnotation: "post-install"}},
		{Kind: "Job", Name: "alert", Annotations: annotations{HookAnnotation: "SyncFail"}},
		{Kind: "Job", Name: "backup", Annotations: annotations{HookAnnotation: "PreDelete"}},
	}
	names := func() (names []string) {
		for _, object := range objects {
			names = append(names, object.String())
		}
		return names
	}

	want := names()
	slices.Reverse(objects)
	slices.SortFunc(objects, CompareSyncOrder)
	if diff := cmp.Diff(want, names()); diff != "" {
		t.Error(diff)
	}
}
