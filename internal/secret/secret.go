// Package secret recognises credentials, so that rules can report them and
// messages can leave them out. One recogniser serves both: whatever is matched
// is hidden, and a match is reported unless its value is evidently something else.
package secret

import (
	"regexp"
	"sync"

	"github.com/garboard/garboard/compiler/model"
)

// Hidden stands for a value that is not shown.
const Hidden = "***"

// Confidence says how sure it is that a match is a credential.
type Confidence int

const (
	// Possible is for a value that stands where a credential would, but looks like a name, a path or prose.
	Possible Confidence = iota + 1
	// Likely is for a credential that is known by a short name, or by the text around it.
	Likely
	// Certain is for a private key, a well-known token, a login in a URL, and a field such as password.
	Certain
)

// Match is a value, or a part of a text, that may be a credential.
type Match struct {
	// Path leads to the value, or to the text that holds it.
	Path       model.Path
	Confidence Confidence
	// What is as in "a private key".
	What string
	// Name is the variable, flag or setting that it is given to, if the path does not end in that.
	Name  string
	Value string
	// Line is the line of a setting within a text of several.
	Line string
	// ByForm is set when the value shows what it is, whatever its name and place.
	ByForm bool
	// LooksLikeKeyName is set when the match is merely possible because the value may name a key of a Secret.
	LooksLikeKeyName bool

	// start and end enclose the part of the text to hide. Both are 0 if that is the whole value.
	start, end int
}

// LooksGenerated reports whether the value is a token, or as random as a password generator would make it.
func (m Match) LooksGenerated() bool { return m.ByForm || looksGenerated(m.Value) }

// IsPlainSetting reports whether the match is an entry of a Secret for which the function of this name holds.
func (m Match) IsPlainSetting() bool {
	return m.What == whatSecretData && m.Name == "" && IsPlainSetting(m.Path[len(m.Path)-1], m.Value)
}

// The values of Match.What that do not name a kind of token.
const (
	whatPassword   = "a password or token"
	whatLogin      = "a URL with a password or token"
	whatSecretData = "a Secret's data"
)

// lazyRegexp compiles an expression on first use, since most runs need few of them.
func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
