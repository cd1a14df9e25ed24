package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
)

// languageServer is `cue lsp`, over its standard input and output.
type languageServer struct {
	t      *testing.T
	input  io.Writer
	output *bufio.Reader
}

func startLanguageServer(t *testing.T, dir string) languageServer {
	command := cueCommand(t, dir, "lsp")
	input, _ := command.StdinPipe()
	output, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	// The end of the test's context stops it.
	t.Cleanup(func() { _ = command.Wait() })
	s := languageServer{t: t, input: input, output: bufio.NewReader(output)}
	s.call("initialize", fmt.Sprintf(`{"workspaceFolders": [{"uri": %q, "name": "fleet"}]}`, fileURL(dir)))
	s.send(`"method": "initialized", "params": {}`)
	return s
}

func fileURL(name string) string { return "file://" + filepath.ToSlash(name) }

func (s languageServer) send(fields string) {
	message := `{"jsonrpc": "2.0", ` + fields + "}"
	fmt.Fprintf(s.input, "Content-Length: %d\r\n\r\n%s", len(message), message)
}

// call returns the result of a request, as JSON.
func (s languageServer) call(method, params string) string {
	s.send(fmt.Sprintf(`"id": 1, "method": %q, "params": %s`, method, params))
	for {
		var size int64
		if _, err := fmt.Fscanf(s.output, "Content-Length: %d\n\n", &size); err != nil {
			s.t.Fatal(err)
		}
		var message struct {
			Method string
			Result json.RawMessage
		}
		body, _ := io.ReadAll(io.LimitReader(s.output, size))
		if err := json.Unmarshal(body, &message); err != nil {
			s.t.Fatal(err)
		}
		if message.Method == "" {
			return string(message.Result)
		}
	}
}

func TestLanguageServerKnowsTheSchema(t *testing.T) {
	dir := t.TempDir()
	garboardIn(t, dir, "init")
	server := startLanguageServer(t, dir)
	// The cursor is at the ^.
	for i, test := range []struct{ folder, text, method, want string }{
		{".", `fleet: {br^}`, "completion", `"branch"`},
		{".", `projects: infra: {so^}`, "completion", `"sourceRepos"`},
		{"clusters", `clusters: dev: {ku^}`, "completion", `"varsFiles"`},
		{"clusters", `clusters: dev: addons: hello: {en^}`, "completion", `"hold"`},
		{"clusters", `clusters: dev: hu^b: "mgmt"`, "hover", "The cluster whose Argo CD deploys here"},
		{"clusters", `clusters: prd: hu^b: "mgmt"`, "definition", "garboard_schema.cue"},
		{"addons", `addons: hello: {on^}`, "completion", `"onRemove"`},
		{"addons", `addons: hello: overrides: [{va^}]`, "completion", `"valuesFiles"`},
		{"addons", `addons: hello: {cluster: _, namespace: cluster.n^}`, "completion", `"kubernetes"`},
		{"addons/deep", `addons: karpenter: helm: {sk^}`, "completion", `"skipCrds"`},
	} {
		url := fileURL(filepath.Join(dir, test.folder, fmt.Sprintf("open%d.cue", i)))
		text := "package fleet\n" + strings.Replace(test.text, "^", "", 1) + "\n"
		server.send(fmt.Sprintf(`"method": "textDocument/didOpen", "params": {"textDocument":
			{"uri": %q, "languageId": "cue", "version": 1, "text": %q}}`, url, text))
		const at = `{"textDocument": {"uri": %q}, "position": {"line": 1, "character": %d}}`
		got := server.call("textDocument/"+test.method, fmt.Sprintf(at, url, strings.Index(test.text, "^")))
		if !strings.Contains(got, test.want) {
			t.Errorf("%s at %s lacks %s:\n%s", test.method, test.text, test.want, got)
		}
	}
}
