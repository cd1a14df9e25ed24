package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler"
)

const generatingAddon = `
clusters: one: {kubernetes: "1.32", apis: [
	"external-secrets.io/v1/ExternalSecret", "external-secrets.io/v1/ClusterSecretStore",
]}
addons: stores: {project: "any", selector: {}, resources: vault: {
	apiVersion: "external-secrets.io/v1"
	kind:       "ClusterSecretStore"
	metadata: name: "vault"
}}
addons: web: {
	project: "any"
	selector: {}
	helm: chart: "chart"
	%s
}
`

var generatingChart = map[string]string{
	"chart/Chart.yaml": "{apiVersion: v2, name: web, version: 0.1.0}",
	"chart/templates/secret.yaml": `apiVersion: v1
kind: Secret
metadata: {name: web.login}
type: kubernetes.io/basic-auth
data:
  username: {{ b64enc "admin" }}
  password: {{ randAlphaNum 12 | b64enc }}
  session: {{ uuidv4 | b64enc }}
`,
	"chart/templates/deployment.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations:
        checksum/secret: {{ include (print $.Template.BasePath "/secret.yaml") . | sha256sum | quote }}
    spec:
      containers:
      - {name: main, image: "web:1.0", envFrom: [{secretRef: {name: web.login}}]}
`,
}

func TestFollowingTheHintForAGeneratedSecretLeavesACleanFleet(t *testing.T) {
	compile := func(addition string) *compiler.Result {
		dir := writeFleet(t, fmt.Sprintf(generatingAddon, addition), generatingChart)
		return compileDir(t, compiler.Options{Dir: dir})
	}
	before := compile("")
	if len(before.Diagnostics) != 1 {
		t.Fatalf("want one finding, got:\n%s", asText(before))
	}
	found := before.Diagnostics[0]
	if !strings.Contains(found.Message, "password, session") ||
		!strings.Contains(found.Hint, "password, session, username") {
		t.Errorf("a key is left out:\n%s", asText(before))
	}

	_, pasted, _ := strings.Cut(found.Hint, "give the addon  ")
	after := compile(strings.ReplaceAll(pasted, "  and  ", "\n"))
	if len(after.Diagnostics) > 0 {
		t.Fatalf("after %s:\n%s", pasted, asText(after))
	}
	var objects []string
	for _, resource := range addonOn(t, after, "one", "web").Resources {
		objects = append(objects, resource.String())
	}
	if got, want := strings.Join(objects, " "), "Deployment/web ExternalSecret/web.login"; got != want {
		t.Errorf("the addon has %s, want %s", got, want)
	}
}
