package secret_test

import (
	"testing"

	"github.com/garboard/garboard/internal/secret"
)

func TestCredentialsThatAreSetInsideText(t *testing.T) {
	for text, want := range map[string]string{
		"HOST=db\r\nDB_PASSWORD=made-up\r\n": "DB_PASSWORD",
		"[db]\npassword = made-up\n":         "password",
		"auth:\n  token: \"made-up\"\n":      "token",
		`{"apiKey": "made-up", "a": 1}`:      "apiKey",
		"serve --password=made-up --port=1":  "--password",
		"# password=made-up":                 "",
		"PASSWORD=$(cat /run/password)":      "",
		"password: ${DB_PASSWORD}":           "",
		"token = os.getenv('TOKEN')":         "",
		"token = args.token":                 "",
		"automountServiceAccountToken: true": "",
		"password: null":                     "",
		"token: the one that you were given": "",

		"doForgotPassword=Forgot Password?":         "",
		"passwordNew=New Password":                  "",
		"forgotPassword=Passwort vergessen?":        "",
		"missingPassword=Please give a password.":   "",
		"db.password=Correct horse battery staple":  "db.password",
		"db.password=Correct horse battery staple.": "db.password",
		"db.password=My secret password":            "db.password",
		"db.password=Who let the dogs out?":         "db.password",
		"wifi_passphrase=Where is my cat?":          "wifi_passphrase",
		"password=Who goes there?":                  "password",
		"db.password=Hunter2 db password":           "db.password",
		"DB_PASSWORD=Hunter db password":            "DB_PASSWORD",
		"{\n  \"share_token\": 4,\n}":               "",
		"{\n  \"token\": null,\n}":                  "",
		"{\n  \"password\": 1234,\n}":               "password",
		"{\n  \"token\": 83920174,\n}":              "token",
		"API_KEY=sk-noauth":                         "",
		"API_KEY=sk-noauth-made-up":                 "API_KEY",
	} {
		if got := secret.AssignedIn(text); got != want {
			t.Errorf("AssignedIn(%q) = %q, want %q", text, got, want)
		}
	}
}
