package secret

import (
	"strings"
	"testing"
)

func TestEveryCredentialNameIsHiddenAndReported(t *testing.T) {
	const value = "Xq7made4this2Zk9"
	for _, entry := range credentialNames {
		for _, ending := range entry.endings {
			for _, separator := range []string{"", "-", "_", "."} {
				name := "db" + separator + strings.ToUpper(ending)
				if Key(name) != (entry.meaning == alwaysCredential) {
					t.Errorf("Key(%q) = %t", name, Key(name))
				}
				if got := Conceal(name+"="+value, Hidden); got != name+"="+Hidden {
					t.Errorf("%q is shown", got)
				}
				if len(Credentials(map[string]any{name: value})) != 1 {
					t.Errorf("%s is not reported", name)
				}
				if entry.meaning != seldomCredential && Conceal(name+"=hunter2", Hidden) != name+"="+Hidden {
					t.Errorf("a weak password is shown under %s", name)
				}
			}
		}
	}
}

func TestAbbreviationsCountOnlyAsWords(t *testing.T) {
	for name, want := range map[string]bool{
		"DB_PASS": true, "MYSQL_PWD": true, "smtpPass": true, "bindPW": true, "--db-pass": true, "DB_SECRET": true,
		"bypass": false, "OLDPWD": false, "PASS_THROUGH": false, "tlsSecret": false,
	} {
		if Suspect(name) != want {
			t.Errorf("Suspect(%q) = %t", name, !want)
		}
	}
}
