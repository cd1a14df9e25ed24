package main

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/garboard/garboard/internal/testenv"
)

// afterTheRewrite searches the rendered text too, so that it does not depend on what the finder sees.
const afterTheRewrite = `stdout '^mirror.example.com/quay/jetstack/cert-manager-acmesolver:'
stdout '^mirror.example.com/hub/istio/proxyv2:'
stdout '^mirror.example.com/hub/library/docker:dind'
! stdout '^[^mI]'
exec garboard render --offline
stdout '"hub": "mirror.example.com/hub/istio"'
stdout 'image: auto$'
! stdout '(=|"|image: |value: )(docker.io|ghcr.io|quay.io|registry.k8s.io|public.ecr.aws|ecr-public.aws.com)/'
! stdout 'image(: |=)(busybox|docker|summerwind)'
`

func TestThePrivateRegistryRecipe(t *testing.T) {
	if testing.Short() {
		t.Skip("it renders real charts")
	}
	environment := "env GARBOARD_MIRROR='" + testenv.Shared(t, "mirror") + "'\n"
	steps, files, _ := strings.Cut(guideScript(readPage(t, "docs/transforms.md")), "-- block")
	script := environment + steps + afterTheRewrite + "-- block" + files
	testscript.Run(t, scriptParams(testenv.WriteFiles(t, map[string]string{"transforms.txtar": script})))
}
