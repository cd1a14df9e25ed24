package image

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// In text, a word is an image if its shape and its label together say so: redis:6379 is one only behind --image.

// strength is what the name of a flag, variable or key says of its value.
type strength int

const (
	// inProse is a word that must stay, whatever it looks like.
	inProse strength = iota
	saysNothing
	namesRegistry
	mentionsImage
	namesImage
)

var (
	imageLabel = regexp.MustCompile(`(?i)(image|img)s?([-_.]?(name|ref|reference|override))?$|^related_image_`)
	// A mere "registry" may as well be one to log in to, or to allow.
	registryLabel = regexp.MustCompile(`(?i)((^|[-_.])hub|(image|container)[-_.]?(registry|prefix))$`)
	// otherLabel names something else that a registry may hold, or that is written alike, as kubernetes.io/os:linux is.
	otherLabel = regexp.MustCompile(`(?i)(chart|module|url|uri|(selector|label|annotation|taint|toleration)s?)$`)
)

func strengthOf(label string) strength {
	switch {
	case registryLabel.MatchString(label):
		return namesRegistry
	case imageLabel.MatchString(label):
		return namesImage
	case strings.Contains(strings.ToLower(label), "image"):
		return mentionsImage
	case otherLabel.MatchString(label):
		return inProse
	}
	return saysNothing
}

var (
	wordPattern = regexp.MustCompile(`[^\s"',;=(){}\[\]\\:][^\s"',;=(){}\[\]\\]*`)
	// assignment is what lies between a label and its value.
	assignment = regexp.MustCompile(`^\\?["']?[ \t]*[:=]?[ \t]*\[?\\?["']?$`)
	anyLabel   = regexp.MustCompile(`(?i)image|img|hub|container`)
	comment    = regexp.MustCompile(`^\s*(#|//)`)
	// variableTag ends a name whose tag a shell, the kubelet or a template fills in.
	variableTag = regexp.MustCompile(`:(\$\w*)?$`)
)

// setting changes the images in an argument, a variable or a field.
func (f finder) setting(label, text string) string { return f.lines(label, text, saysNothing) }

// file changes the images in an entry of a ConfigMap. That may be prose, so only those with a label count.
func (f finder) file(name, text string) string {
	if changed, isIstio := f.istioValues(text); isIstio {
		return changed
	}
	return f.lines(name, text, inProse)
}

// lines changes a text. unlabelled is what a value counts as when its label says nothing.
func (f finder) lines(label, text string, unlabelled strength) string {
	// Among several words, one without a label of its own is a part of a sentence or a command.
	hasWords := strings.ContainsAny(strings.ReplaceAll(strings.TrimSpace(text), ", ", ","), " \t\n")
	if hasWords && strengthOf(label) != namesImage {
		label = ""
	}
	var changed strings.Builder
	for line := range strings.Lines(text) {
		// Large files, such as dashboards, have few lines that are worth splitting into words.
		mayHoldImage := label != "" || unlabelled != inProse || anyLabel.MatchString(line)
		if mayHoldImage && !comment.MatchString(line) {
			line = f.line(label, line, unlabelled)
		}
		changed.WriteString(line)
	}
	return changed.String()
}

// line changes the words of a line. outer is the label of those that have none of their own.
func (f finder) line(outer, line string, unlabelled strength) string {
	var changed strings.Builder
	label := outer
	previous := ""
	end := 0
	for _, span := range wordPattern.FindAllStringIndex(line, -1) {
		between := line[end:span[0]]
		word := line[span[0]:span[1]]
		if previous != "" {
			label = cmp.Or(labelAfter(label, previous, between), outer)
		}
		evidence := strengthOf(label)
		if label == "" {
			evidence = inProse
		} else if evidence == saysNothing {
			evidence = unlabelled
		}
		changed.WriteString(between)
		changed.WriteString(f.word(word, evidence, line[span[1]:]))
		previous = word
		end = span[1]
	}
	return changed.String() + line[end:]
}

// labelAfter returns the label of a word from the word before it, that one's label, and what lies between them.
func labelAfter(label, previous, between string) string {
	isAssigned := strings.ContainsAny(between, ":=") || strings.HasSuffix(previous, ":")
	isFlag := len(previous) > 1 && previous[0] == '-'
	switch {
	case (isAssigned || isFlag) && assignment.MatchString(between):
		return strings.TrimSuffix(previous, ":")
	case strings.Trim(between, `"' `) == ",":
		return label
	}
	return ""
}

// word changes one word, if it is an image. rest is what follows on its line.
func (f finder) word(word string, evidence strength, rest string) string {
	if evidence == inProse {
		return word
	}
	if tag := variableTag.FindString(word); tag != "" {
		name := strings.TrimSuffix(word, tag)
		isVariable := tag != ":" || strings.HasPrefix(rest, "{")
		if _, ok := Parse(name); ok && isVariable && evidence >= mentionsImage && strings.Contains(name, "/") {
			return f.change(Use{name, Partial}) + tag
		}
		return word
	}
	reference, isReference := Parse(word)
	hasVersion := reference.version() != ""
	if evidence == namesRegistry && (!hasVersion || !strings.Contains(word, "/")) {
		host, _, _ := strings.Cut(word, "/")
		if _, ok := parsePrefix(word); !ok || !isHost(host) {
			return word
		}
		prefix := strings.TrimSuffix(word, "/")
		return f.change(Use{prefix, Prefix}) + word[len(prefix):]
	}
	if !isReference || !isImage(word, reference, evidence) {
		return word
	}
	if !hasVersion || strings.HasPrefix(rest, "{") {
		return f.change(Use{word, Partial})
	}
	return f.change(Use{word, Whole})
}

var (
	releaseTag = regexp.MustCompile(`^(v?[0-9]+\.[0-9]+|latest$)`)
	// commonImages are known by their bare names, which could otherwise be any word.
	commonImages = []string{"alpine", "bash", "busybox", "debian", "nginx", "postgres", "python", "redis", "ubuntu"}
	gitHosts     = []string{"github.com", "gitlab.com", "bitbucket.org"}
	taintEffects = []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}
	pictureTypes = []string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".iso", ".img", ".qcow2"}
)

func isImage(word string, reference Reference, evidence strength) bool {
	hasVersion := reference.version() != ""
	hasPath := strings.Contains(word, "/")
	switch {
	case isPicture(word), slices.Contains(gitHosts, reference.Registry), slices.Contains(taintEffects, reference.Tag):
		return false
	case strings.HasPrefix(word, "sha256:"), strings.Trim(word, "0123456789:./") == "":
		return false
	case evidence == namesImage:
		return hasVersion || hasPath || slices.Contains(commonImages, word)
	case evidence == mentionsImage:
		// An address such as images:8080/api has a port and no version.
		return hasPath && hasVersion || hasRegistry(word) && !strings.Contains(reference.Registry, ":")
	case hasRegistry(word):
		return hasVersion
	}
	// A Service's port, as in monitoring/prometheus:9090, is no release.
	return reference.Digest != "" || hasPath && releaseTag.MatchString(reference.Tag)
}

func isPicture(text string) bool { return slices.Contains(pictureTypes, path.Ext(text)) }
