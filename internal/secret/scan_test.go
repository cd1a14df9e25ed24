package secret_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
)

const madeUp = "Xq7made4this2Zk9"

func decode(t *testing.T, text string) any {
	t.Helper()
	data, err := manifest.Decode(manifest.Document{Text: []byte(text)})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return data
}

func TestWhatIsHiddenIsReportedOnce(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte(madeUp))
	for _, template := range []string{
		`env: [{name: DB_PASS, value: VALUE}]`,
		`env: [{name: MYSQL_PWD, value: VALUE}]`,
		`env: [{name: JWT_SECRET, value: VALUE}]`,
		`env: [{name: JAVA_OPTS, value: -Xmx1g -Ddb.password=VALUE -Da=b}]`,
		`spec: {sharedCookieSecret: VALUE}`,
		`env: [{name: DB_PASSWORD_PROD, value: VALUE}]`,
		`env: [{name: API_KEY_2, value: VALUE}]`,
		`env: [{name: SMTPPASS, value: VALUE}]`,
		`env: [{name: REDIS_AUTH, value: VALUE}]`,
		`password: "a$(VALUE"`,
		`password: "${PASSWORD:-VALUE}"`,
		`spec: {containers: [{env: [{name: DB_PASSWORD, value: correct horse battery staple}]}]}`,
		`command: [mysql, -uroot, -pVALUE]`,
		`{command: [redis-cli], args: [-a, VALUE, ping]}`,
		`command: [curl, -u, "admin:VALUE", "https://example.com"]`,
		`command: [sh, -c, "mysqldump -u root -p'VALUE' db"]`,
		`command: [sh, -c, "sshpass -p VALUE ssh a"]`,
		`command: [sh, -c, "docker login -u a -p VALUE example.com"]`,
		`command: [sh, -c, "curl -H 'X-Api-Key: VALUE' https://example.com"]`,
		`header: "Authorization: token VALUE"`,
		`file: "CREATE USER a WITH PASSWORD 'VALUE';"`,
		`file: "create user a identified by 'VALUE';"`,
		`file: "machine example.com login a password VALUE"`,
		`file: "import os\npassword = 'VALUE'\n"`,
		`url: amqp://app:VALUE/x@queue/app`,
		`url: mongodb://app:p@VALUE@db/app`,
		`url: https://app:p@VALUE@example.com/a`,
		`url: "https://example.com/a?sv=1&sig=VALUE"`,
		`annotations: {example.com/api-token: VALUE}`,
		`args: [--password, VALUE]`,
		`args: [--db-pass=VALUE]`,
		`command: [sh, -c, "mysql --password VALUE db"]`,
		`command: [sh, -c, "export PGPASSWORD='VALUE'; psql"]`,
		`header: "Authorization: Bearer VALUE"`,
		`url: redis://:VALUE@cache:6379`,
		`url: https://VALUE@example.com/a.git`,
		`url: "jdbc:postgresql://db/app?user=a&password=VALUE&ssl=true"`,
		`dsn: "app:VALUE@tcp(db:3306)/app"`,
		`dsn: "Server=db;User Id=a;Pwd=VALUE;"`,
		`hook: https://hooks.slack.com/services/T0/B0/VALUE`,
		`file: "[db]\r\npassword = VALUE\r\n"`,
		`file: "a: b\n# password: VALUE\n"`,
		`file: "password: |\n  VALUE\nport: 1"`,
		`file: '{"db":{"password":"VALUE"}}'`,
		`file: "password:\n  VALUE\nport: 1"`,
		`file: "db: {user: a, password: VALUE}"`,
		`file: "<server>\n<password>VALUE</password>\n</server>"`,
		`file: '<property name="password" value="VALUE"/>'`,
		`file: "port 6379\nrequirepass VALUE\n"`,
		`file: "env:\n- name: DB_PASSWORD\n  value: VALUE\n"`,
		`file: "$db['password'] = 'VALUE';"`,
		`objects: [{kind: Secret, metadata: {name: a}, stringData: {any: VALUE}}]`,
		`file: "kind: Secret\nmetadata: {name: a}\ndata: {any: ` + encoded + `}"`,
		`a/last-applied-configuration: '{"env":[{"name":"DB_PASSWORD","value":"VALUE"}]}'`,
		`a/last-applied-configuration: '{"data":{"a.ini":"[db]\npassword = VALUE\n"}}'`,
	} {
		text := strings.ReplaceAll(template, "VALUE", madeUp)
		data := decode(t, text)
		if found := secret.Credentials(data); len(found) != 1 {
			t.Errorf("%s has %d credentials, want 1", template, len(found))
		}
		shown := fmt.Sprint(secret.Hide(data, secret.Hidden, func(_ any, shown string) any { return shown }))
		if strings.Contains(shown, madeUp) || strings.Contains(shown, encoded) {
			t.Errorf("%s is shown as %s", template, shown)
		}
		if fmt.Sprint(data) != fmt.Sprint(decode(t, text)) {
			t.Errorf("hiding has changed %s", template)
		}
	}
}

func TestWhatIsNoCredentialIsNotReported(t *testing.T) {
	for _, text := range []string{
		`MAIL_PASSWORD: mail-password`,
		`secretEnv: {DB_PASS: postgres-password}`,
		`auth: {password: DB_PASSWORD}`,
		`secretKey: oauth2ClientSecret`,
		`secret: db-52d679kdb7`,
		`tlsSecret: ibm-s390x-tls`,
		`privateKey: server.key`,
		`token: ./run/token`,
		`password: The password of the first user`,
		`apiKey: not-needed`,
		`token: 15m`,
		`cost_per_token: "0.000003"`,
		`clientSecret: $oidc.clientSecret`,
		`clientSecret: $clientSecret`,
		`password: "prefix-{{ .password }}"`,
		`password: $__file{/etc/password}`,
		`publicKey: {keyData: ` + madeUp + `}`,
		`encryptedData: {password: ` + madeUp + `}`,
		`annotations: {checksum/secret: ` + madeUp + `}`,
		`{accessKeyID: AKIA` + `ABCDEFGHIJKLMNOP, secretAccessKeySecretRef: {name: a}}`,
		`{kind: CustomResourceDefinition, spec: {password: ` + madeUp + `}}`,
		`args: [--password, --verbose]`,
		`args: [--token-file=/run/token, --password=$(PASSWORD)]`,
		`url: postgres://user:password@host/db`,
		`url: https://git@example.com/a.git`,
		`file: "proxy_pass http://web;\nfastcgi_pass $upstream;\n"`,
		`script: "echo \"cannot get the token: failed\"\nPASSWORD=$dbPassword\n"`,
		`script: "get(\n    token=token\n)\n"`,
		`file: "fastcgi_pass php:9000;\nuwsgi_pass django;\nproxy_pass backend;\n"`,
		`file: "passwd: compat\ngroup: compat\n"`,
		`file: '{"password": "Password"}'`,
		`file: "<!-- As in\n<password>qwerty</password> -->"`,
		`script: "import os\ntoken = config\n"`,
		`script: "UPDATE users SET\n  apikey = CASE\n"`,
		`script: "mysql -p$PASSWORD db; mysql -p db; mysql --port=1 -P3306 | cp -pr a b; curl -u $USER:$PASSWORD a"`,
		`script: "ALTER USER a WITH PASSWORD '${PASSWORD}'; docker run -p 80:80 a"`,
		`{command: [mysql], args: [-p$(PASSWORD)]}`,
		`spec: {containers: [{env: [{name: WEBHOOK_SECRET, value: operator-webhook-server-cert}]}]}`,
		`args: [--no-password, app, --use-token, serve]`,
		`{csrfToken: X-CSRF-Token, eosToken: </s>, apiKey: sub, AWS_SECRET_KEY: do-not-use}`,
		`{privateKey: id_ed25519, token: secrets/token, password: "ssm:/prd/db"}`,
		`{auth: oauth2-proxy, tokenTest: enabled-later, passwordHash2: argon2id}`,
		`url: https://example.com:8443/a@b`,
		`note: Basic authentication needs a Bearer authorization`,
	} {
		if found := secret.Credentials(decode(t, text)); len(found) > 0 {
			t.Errorf("%s is reported as %s", text, found[0].What)
		}
	}
}

func TestPlaceholdersAreRecognisedExactly(t *testing.T) {
	for _, value := range []string{
		"", "${DB_PASSWORD}", "$(DB_PASSWORD)", "$DB_PASSWORD", "$oidc.clientSecret", "$argocd-secret:token",
		"{{ .password }}", "{{ .user }}:{{ .password }}\n", "<path:kv/data/db#password>", "<your token>",
		"ENC[AES256_GCM,data:YQ==,type:str]", "ref+awssecrets://pg/app", "vault:secret/data/db#password",
		"$secret:DB_KEY", "$db_password", "<base64>", "<password1>", "{{password}}", "${S3_V2_KEY}",
	} {
		if !secret.IsPlaceholder(value) {
			t.Errorf("%q is no placeholder", value)
		}
	}
	for _, value := range []string{
		"$uperSecret", "$" + madeUp, "$ecret.Pa55w0rd", "$2y$10$abc", "${" + madeUp, "${A}" + madeUp, "${A:-hunter2}",
		"{{" + madeUp, "{{ .a }} hunter2 {{ .b }}", "<" + madeUp + ">", "<a>hunter2</a>",
		"ENC[hunter2", "ref+hunter2", "vault:hunter2",
		"$uper-Secret", "<s3cr3t>", "<hunter2>", "${" + madeUp + "}", "{{" + madeUp + "}}",
	} {
		if secret.IsPlaceholder(value) {
			t.Errorf("%q is a placeholder", value)
		}
	}
}

func TestMaskLeavesTheWordsOfAMessage(t *testing.T) {
	for text, want := range map[string]string{
		"unknown flag --password=" + madeUp + " in args": "unknown flag --password=*** in args",
		"cannot read https://a:b@example.com/a":          "cannot read https://***@example.com/a",
		"auth.token: string":                             "auth.token: string",
	} {
		if got := secret.Mask(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALineHidesThePasswordOfACommandAboveIt(t *testing.T) {
	for _, text := range []string{
		"command:\n- mysql\n- -uroot\n- -pVALUE",
		"command: [redis-cli]\nargs:\n- -a\n- VALUE",
		`command: ["curl", "-u", "admin:VALUE"]`,
	} {
		lines := strings.Split(strings.ReplaceAll(text, "VALUE", madeUp), "\n")
		if shown := secret.Line(lines, len(lines)-1); strings.Contains(shown, madeUp) {
			t.Errorf("%q is shown as %s", text, shown)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("a: <password>b</password> --token 'c' https://d:e@f\npass: |\n  g")
	f.Fuzz(func(t *testing.T, text string) {
		secret.Mask(text)
		secret.Line(strings.Split(text, "\n"), 0)
		if secret.AssignedIn(text) != "" && !strings.Contains(secret.Conceal(text, secret.Hidden), secret.Hidden) {
			t.Errorf("%q is reported, but not hidden", text)
		}
	})
}
