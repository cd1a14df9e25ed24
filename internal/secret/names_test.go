package secret

import (
	"strings"
	"testing"
)

func TestEveryCredentialNameIsHidden(t *testing.T) {
	for _, entry := range credentialNames {
		for _, separator := range []string{"", "-", "_", "."} {
			name := "db" + strings.ToUpper(strings.ReplaceAll(entry.ending, " ", separator))
			if Key(name) != entry.certain {
				t.Errorf("Key(%q) = %t", name, Key(name))
			}
			if !Suspect(name) {
				t.Errorf("%q is not suspect", name)
			}
			if got := Conceal(name+"=hunter2", Hidden); got != name+"="+Hidden {
				t.Errorf("%q is shown", got)
			}
		}
	}
}
