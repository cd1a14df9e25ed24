package compiler_test

import (
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/internal/validate"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/testenv/apiserver"
)

// agreement counts how the server and garboard judge mutants.
type agreement struct {
	accepted, refused, caught int
	kinds                     map[string]bool
}

// measure asks both about each mutant. The server must have the mutants' CRDs.
func (a *agreement) measure(t *testing.T, server *apiserver.Server, mutants []mutant) {
	validator := validate.New(nil)
	objects := make([]*model.Object, len(mutants))
	for i, m := range mutants {
		objects[i] = m.Object
	}
	for i, answer := range server.DryRunAll(objects) {
		m := mutants[i]
		a.kinds[m.Kind] = true
		crd, _ := server.CRD(m.Object)
		problems := validator.Object(m.Object, crd.Object, server.Version)
		// A dry run allocates no node port, so only a real request shows that one is out of range.
		if answer == nil && len(problems) > 0 && m.Kind == "Service" {
			err := server.Create(m.Object)
			if apiserver.HasCode(err, http.StatusUnprocessableEntity) && strings.Contains(err.Error(), "valid range") {
				answer = err
			}
		}
		_, refused := errors.AsType[*apiserver.Refusal](answer)
		switch {
		case answer == nil:
			a.accepted++
			if len(problems) > 0 {
				t.Errorf("false alarm on %s: %v", m.change, problems)
			}
		case !refused:
			t.Fatal(answer)
		case len(problems) > 0:
			a.refused++
			a.caught++
		default:
			a.refused++
			t.Logf("missed %s: %.300v", m.change, answer)
		}
	}
}

func (a *agreement) require(t *testing.T, percent float64) {
	share := 100 * float64(a.caught) / float64(a.refused)
	t.Logf("%d mutants of %d kinds: the server accepts %d and refuses %d, of which garboard catches %d (%.1f%%)",
		a.accepted+a.refused, len(a.kinds), a.accepted, a.refused, a.caught, share)
	if a.refused == 0 || share <= percent {
		t.Errorf("garboard must catch more than %.0f%% of the refusals", percent)
	}
}

func readObjects(t *testing.T, files ...string) []*model.Object {
	t.Helper()
	var all []*model.Object
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, document := range manifest.Split(text) {
			objects, err := manifest.Objects(document)
			if err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			all = append(all, objects...)
		}
	}
	return all
}
