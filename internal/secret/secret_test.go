package secret

import (
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/manifest"
)

func TestLineHidesCredentials(t *testing.T) {
	for _, file := range []string{
		"adminPassword: hunter2",
		`auth: {user: "a", "api-key": "hunter2"}`,
		"password: |\n  hunter2",
		"url: https://user:hunter2@example.com/a",
		"env:\n- name: DB_PASSWORD\n  value: hunter2",
		`env: [{name: "DB_PASSWORD", value: "hunter2"}]`,
		"args: [--token=hunter2]",
		"- name: adminPassword\n  forceString: true\n  value: hunter2",
		"- vaule: hunter2\n  name: DB_PASSWORD",
		`args: ["--token", "hunter2"]`,
		"auth: secretKey: \"hunter2\"",
		"- name: DB_SECRET\n  value: hunter2",
		"kind: Secret\ndata:\n  anything: hunter2",
		"stringData:\n  config: |\n    a: hunter2\nkind: Secret",
		"kind: Secret\nstringData:\nhunter2 is not indented",
		`resources: s: {kind: "Secret", stringData: {a: "hunter2"}}`,
		"resources: s: {\n\tkind: \"Secret\"\n\tdata: {\n\t\ta: \"hunter2\"\n\t}\n}",
		"{\n\"a\": {\n\"sensitive\": true,\n\"value\": \"hunter2\"\n}}",
		"DB_PASS: hunter2",
		"- name: MYSQL_PWD\n  value: hunter2",
		"args:\n- --db-pass\n- hunter2",
		"command: mysql --password hunter2",
		"settings: <password>hunter2</password>",
		"secretGenerator:\n- name: db\n  literals:\n  - hunter2",
		"secretGenerator:\n- name: db\n  literals:\n  - user=a\n  - pin: hunter2\n  - pin hunter2",
		"secretGenerator:\n- name: db\n  literal: [pin=hunter2]",
		"secretGenerator: [{name: db, literals: [hunter2]}]",
		"kind: SecretGenerator\nliterals:\n  - pin=hunter2",
		"{\n\"terraform_version\": \"1.9.0\",\n\"result\": \"hunter2\"\n}",
		"note: ghp_" + strings.Repeat("hunter2", 6),
	} {
		lines := strings.Split(file, "\n")
		for n := range lines {
			if got := Line(lines, n); strings.Contains(got, "hunter2") {
				t.Errorf("%q is shown from %q", got, file)
			}
		}
	}
}

func TestLineShowsWhatIsHarmless(t *testing.T) {
	for _, line := range []string{
		"kind: Secret",
		"  existingSecret: db",
		"  tokenPath: /run/a",
		"url: ssh://git@example.com/a",
		"secretName: tls",
		"proxy_pass http://web;",
	} {
		if got := Line([]string{line}, 0); got != line {
			t.Errorf("%q is shown as %q", line, got)
		}
	}
}

func TestFind(t *testing.T) {
	const begin = "-----BEGIN RSA PRIVATE KEY-----"
	for text, want := range map[string]string{
		begin + "\n" + strings.Repeat("QUJD", 16):   "a private key",
		begin + `\n` + strings.Repeat("QUJD", 16):   "a private key",
		"it starts with " + begin + " and so on":    "",
		"glpat-" + strings.Repeat("a1", 10):         "a GitLab token",
		"ghp_" + strings.Repeat("x", 36):            "",
		"AKIA" + strings.Repeat("A", 9) + "EXAMPLE": "",
	} {
		if got := Find(text); got != want {
			t.Errorf("Find(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestCredentials(t *testing.T) {
	settings, _ := manifest.Decode(manifest.Document{Text: []byte(`
leaks:
  password: $uper!Secret
  pin: {password: 83749201}
  env: [{name: DB_PASSWORD, value: hunter2}]
  url: postgres://user:hunter2@db/x
  secretKey: wJalrXUtnFEMIK7MDENGbPxRfiCY0000
fine:
  password: ${DB_PASSWORD}
  token: 3600
  secretNames: {adminPassword: db}
  secretKey: admin-password
  url: postgres://user:$(PASSWORD)@db/x
  git: ssh://git@example.com:22/a
  env: [{name: MODE, value: fast}]`)})
	var got []string
	for _, credential := range Credentials(settings) {
		got = append(got, credential.Path.String())
	}
	const want = "leaks.env[0].value leaks.password leaks.pin.password leaks.secretKey leaks.url"
	if strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestIsPlainSetting(t *testing.T) {
	for entry, want := range map[string]bool{
		"DB_HOST=db.shop.svc.cluster.local.":    true,
		"DB_USER=shop":                          true,
		"port=5432":                             true,
		"VAULT_ADDR=http://127.0.0.1:8200":      true,
		"tls=true":                              true,
		"pin=1234":                              false,
		"auth=correct.horse":                    false,
		"user=admin:12345":                      false,
		"name=x9f3k2m8q7z1":                     false,
		"url=https://chat.example.com/ourtopic": false,
		"url=postgres://app:hunter2@db":         false,
		"users.txt=alice hunter\nbob swordfish": false,
		"password=shop":                         false,
		"DB_PASSWORD_USER=hunter2":              false,
		"passwordDatabase=Summer2024":           false,
		"PASS_USER=hunter2":                     false,
		"secret-database=Winter-2024":           false,
		"encryption-key-database=correct-horse": false,
	} {
		if key, value, _ := strings.Cut(entry, "="); IsPlainSetting(key, value) != want {
			t.Errorf("IsPlainSetting(%q, %q) = %t", key, value, !want)
		}
	}
}

func TestIsSetting(t *testing.T) {
	for _, each := range []struct {
		key, value string
		want       bool
	}{
		{"VAULT_ADDR", "http://127.0.0.1:8200", true},
		{"SMTP_FROM", "alerts@example.com", true},
		{"bucketName", "snapshots", true},
		{"password", "your-password-here", true},
		{"scrape.yaml", "- job_name: nodes\n  scheme: https\n", true},
		{"password", "hunter2", false},
		{"password", "12345", false},
		{"value", "hunter2", false},
		{"url", "postgres://app:hunter2@db.example.com/app", false},
		{"hook", "https://chat.example.com/hooks/x9f3k2m8q7z1", false},
		{"config.yaml", "user: app\npassword: hunter2\n", false},
	} {
		if got := IsSetting(each.key, each.value); got != each.want {
			t.Errorf("IsSetting(%q, %q) = %t", each.key, each.value, got)
		}
	}
}
