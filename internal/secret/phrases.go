package secret

import (
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/internal/manifest"
)

// The parts of a command line. It may be written as a list, with commas and quotes between its words.
const (
	between      = `["']?[,\]]? +["']?`
	otherWords   = `(?:["']?[,\]]? +[^\s|;&]+)*?` + between
	passwordWord = `([^\s"',;\]]+)`
)

// phrases are the places where a command or a language takes a password without a name that says so.
var phrases = []format{
	newPhrase(`\b(?:mysql|mariadb)[\w-]*`+otherWords+`-p["']?`+passwordWord, "mysql", "mariadb"),
	newPhrase(`\b(?:redis|valkey)-cli`+otherWords+`-a`+between+passwordWord, "redis-cli", "valkey-cli"),
	newPhrase(`\bsshpass`+between+`-p(?:`+between+`)?`+passwordWord, "sshpass"),
	newPhrase(`\b(?:docker|podman|registry|oc|skopeo)`+between+`login`+otherWords+`-p`+between+passwordWord, "login"),
	newPhrase(`\bcurl`+otherWords+`(?:-u|--user)`+between+`[^\s:"']*:`+passwordWord, "curl"),
	newPhrase(`(?:-H|--header)`+between+`[\w-]*(?i:api-?key|token|secret): *`+passwordWord, "-H ", "--header"),
	newPhrase(`(?i)\b(?:(?:user|role) [^\n;]*?\bpassword|identified (?:with \w+ )?by) +'([^'\n]+)'`,
		"PASSWORD '", "password '", "IDENTIFIED ", "identified "),
	newPhrase(`\bmachine \S+\s+login \S+\s+password (\S+)`, "machine "),
}

func newPhrase(expression string, cues ...string) format {
	return newFormat(whatPassword, Likely, expression, cues...)
}

// findPhrases returns the passwords that a text gives in one of the phrases.
func findPhrases(text string) []Match {
	if !strings.Contains(text, " ") {
		return nil
	}
	var matches []Match
	for _, each := range phrases {
		for _, match := range each.findIn(text) {
			match.Confidence = min(judge([]string{"password"}, match.Value), match.Confidence)
			if match.Confidence > 0 && !isShellVariable(match.Value) {
				match.Line = lineWithin(text, match.start)
				matches = append(matches, match)
			}
		}
	}
	return matches
}

// commandLine looks for the phrases that run across the items of a container's command and arguments.
func (s *scanner) commandLine(container map[string]any) {
	command, _ := container["command"].([]any)
	arguments, _ := container["args"].([]any)
	var words []string
	for _, item := range slices.Concat(command, arguments) {
		words = append(words, manifest.String(item))
	}

	for _, match := range findPhrases(strings.Join(words, " ")) {
		i := 0
		for ; match.start > len(words[i]); i++ {
			match.start -= len(words[i]) + 1
		}
		match.end = min(match.start+len(match.Value), len(words[i]))
		match.Line = lineWithin(words[i], match.start)
		field := "command"
		if i >= len(command) {
			field, i = "args", i-len(command)
		}
		s.child(field, func() { s.child(strconv.Itoa(i), func() { s.add(match) }) })
	}
}
