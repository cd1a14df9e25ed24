package secret

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/substring"
)

// The ways in which a text can go on after a name, up to the value.
var (
	// As in YAML's and JSON's lists of variables.
	valueField = lazyRegexp(`^\\?["']?,?\s*\\?["']?value\\?["']?[:=] *`)
	operator   = lazyRegexp(`^\\?["']?\]?[ \t]*(?::=|=>|=|:)[ \t]*`)
	blanks     = lazyRegexp(`^[ \t]+`)
	// The group is a value of one word that has the next line to itself.
	nextLine = lazyRegexp(`^["']?:[ \t]*\r?\n[ \t]+([^\s:#]+)\r?(?:\n|$)`)
	// As in a list of arguments.
	nextItem = lazyRegexp(`^["']?(?:, *|\r?\n *- +|[ \t]+)`)
)

// The ways in which a text can write a value.
var (
	blockScalar = lazyRegexp(`^[|>][-+]?(?:\r?\n[ \t]+.*)+`)
	quoted      = lazyRegexp(`^(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\\".*?\\")`)
	bareWord    = lazyRegexp(`^[^\s"';&]*`)
	// As in `token = args.token` or `password=read(file)`.
	code = lazyRegexp(`^(?:[A-Za-z_][\w.]*[(\[]|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+\W*$|[A-Za-z_]+[,)]|[{\[(*&=\x60])`)
	// A line that shows a text to be Python, JavaScript or SQL, where a word without quotes is no value.
	statement = lazyRegexp(`(?m)^\s*(?:import \w|from \S+ import |def \w+\(|(?:const|let|var) \w+ =|UPDATE |SELECT )|` +
		`\bos\.(?:environ\[|getenv\()`)
)

// setting is a name in a text, with what surrounds it.
type setting struct {
	text, name string
	// before is the line up to the name.
	before    string
	isProgram func() bool
}

// settingAt judges the value that follows a name. The match has no confidence if none does.
func settingAt(text string, start, end int, isProgram func() bool) Match {
	// The limit keeps a text of one long line from taking quadratic time.
	const reach = 200
	window := text[max(start-reach, 0):start]
	s := setting{text: text, name: text[start:end], before: window[lineStart(window, len(window)):]}
	s.isProgram = isProgram
	rest := text[end:]

	if strings.HasSuffix(s.before, "<") && strings.HasPrefix(rest, ">") {
		content, _, isClosed := strings.Cut(rest[1:], "</"+s.name)
		if !isClosed {
			return Match{}
		}
		isExample := endsInXMLComment(text[:start]) && !looksGenerated(content)
		return s.match(end+1, end+1+len(content), content, !strings.ContainsAny(content, "<>") && !isExample)
	}
	if gap := valueField().FindString(rest); gap != "" {
		return s.valueAt(end+len(gap), true)
	}
	if bounds := nextLine().FindStringSubmatchIndex(rest); bounds != nil {
		return s.assigned(end+bounds[2], ": ")
	}
	if gap := operator().FindString(rest); gap != "" {
		return s.assigned(end+len(gap), gap)
	}
	if gap := nextItem().FindString(rest); gap != "" && strings.HasPrefix(s.name, "-") {
		if strings.HasPrefix(strings.TrimLeft(rest[len(gap):], `"'`), "-") {
			return Match{}
		}
		return s.wordAt(end + len(gap))
	}
	if gap := blanks().FindString(rest); gap != "" && strings.TrimSpace(s.before) == "" {
		return s.directive(end + len(gap))
	}
	return Match{}
}

func endsInXMLComment(text string) bool {
	const reach = 4096
	text = text[max(len(text)-reach, 0):]
	return strings.LastIndex(text, "<!--") > strings.LastIndex(text, "-->")
}

// assigned judges the value after a "=" or a ":".
func (s setting) assigned(start int, operator string) Match {
	if operator == "=" {
		return s.wordAt(start)
	}
	word := bareWord().FindString(firstLine(s.text[start:]))
	if strings.Contains(operator, " = ") && word != "" && !strings.ContainsAny(word, digits) && s.isProgram() {
		return s.valueAt(start, false)
	}
	// With a colon, only the first word of a line or of a map's entry is a key.
	// Any other is prose, or part of an address.
	lead := strings.TrimRight(s.before, " \t\"'\\")
	startsEntry := lead == "" || substring.HasAnySuffix(lead, "{", ",", "-", "#", `\n`)
	return s.valueAt(start, strings.Contains(operator, "=") || startsEntry && operator != ":")
}

// directive judges a line of two words, as in Redis's `requirepass hunter2`.
func (s setting) directive(start int) Match {
	word := strings.TrimRight(firstLine(s.text[start:]), " \t;")
	isWord := !strings.ContainsAny(word, " \t")
	if !isWord || !strings.ContainsAny(word, digits) && meaningOf(s.name) != oftenCredential {
		return Match{}
	}
	return s.valueAt(start, !isShellVariable(word))
}

// valueAt judges a value that may have spaces without being quoted.
func (s setting) valueAt(start int, isSetting bool) Match {
	rest := s.text[start:]
	if block := blockScalar().FindString(rest); block != "" {
		return s.match(start, start+len(block), strings.TrimLeft(block, "|>+-"), isSetting)
	}
	if literal := quoted().FindString(rest); literal != "" {
		return s.match(start, start+len(literal), strings.Trim(literal, `"'\`), isSetting)
	}
	line := firstLine(rest)
	value, _, _ := strings.Cut(line, " #")
	if strings.Contains(s.before, "{") {
		value = value[:strings.IndexAny(value+",", ",}")]
	} else if strings.HasSuffix(s.before, `"`) {
		value = strings.TrimSuffix(value, ",") // a field of JSON, on a line of its own
	}
	return s.match(start, start+len(line), strings.TrimRight(value, " ;"), isSetting && !isCode(value))
}

// wordAt judges a value that ends at a space unless it is quoted. The rest of the line is hidden all the same.
func (s setting) wordAt(start int) Match {
	rest := s.text[start:]
	if quoted().MatchString(rest) {
		return s.valueAt(start, true)
	}
	line := firstLine(rest)
	word := bareWord().FindString(line)
	// As in a call that passes token=token.
	isArgument := word == s.name && strings.TrimSpace(s.before) == "" && s.before != ""
	isValue := word != "" && !isCode(word) && !isShellVariable(word) && !isArgument
	if strings.TrimSpace(s.before) == "" && isCaption(s.name, line) {
		isValue = false
	}
	if !isValue || strings.HasPrefix(word, "<") {
		word = line
	}
	return s.match(start, start+len(line), word, isValue)
}

var sentence = lazyRegexp(`^\p{Lu}\p{Ll}+(?:,? [\pL'-]+)+[.?:]?$`)

// isCaption recognises an entry of a message bundle, as in `forgotPassword=Forgot your password?`.
// A passphrase is words too, so they must ask something, or repeat the name.
func isCaption(name, line string) bool {
	line = strings.TrimSpace(line)
	if name == strings.ToUpper(name) || lastWord(name) == "passphrase" || !sentence().MatchString(line) {
		return false
	}
	said := wordsOf(line)
	repeated := len(lists.Filter(wordsOf(name), func(word string) bool { return slices.Contains(said, word) }))
	isCamelCase := len(wordsOf(name)) > 1 && !strings.ContainsAny(name, "._-")
	return repeated > 1 || isCamelCase && strings.HasSuffix(line, "?") ||
		repeated == 1 && substring.HasAnySuffix(line, ".", ":", "?")
}

func isCode(value string) bool { return code().MatchString(value) && !isRandom(value) }

func isShellVariable(word string) bool { return strings.HasPrefix(word, "$") && !isRandom(word) }

// match judges a value. isSetting is false where the text around it says that it is none.
func (s setting) match(start, end int, value string, isSetting bool) Match {
	// What is inside a text is never certain, as garboard does not know the text's language.
	confidence := min(judge([]string{s.name}, value), Likely)
	isComment := substring.HasAnyPrefix(strings.TrimSpace(s.before), "#", ";", "//")
	switch {
	case confidence == 0, !isSetting && (!Suspect(s.name) || s.name == "secret"):
		return Match{}
	case !isSetting, isComment && !looksGenerated(value), isKeyName([]string{s.name}, value):
		confidence = Possible
	}
	match := part(s.text, start, end)
	match.Confidence = confidence
	match.What = whatPassword
	match.Name = s.name
	match.Value = strings.TrimSpace(value)
	match.Line = lineWithin(s.text, start)
	return match
}
