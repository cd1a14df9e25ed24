package appset

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

var (
	wholeAction = regexp.MustCompile(`(?s)\{\{[^{}]*\}\}`)
	// bracedKey matches a key between any braces, and what stands before them.
	bracedKey = regexp.MustCompile(`([$%#]?)(\{[{. ]*([A-Za-z_][\w.\[\]]*)[ }]*\})`)
)

// checkBraces finds a parameter whose braces are mistyped, as in {.{name}}. Argo CD deploys that as it is written.
func (e *expansion) checkBraces(rows []row) {
	manifest.EachLeaf(manifest.Get(e.set.Body(), templatePath...), templatePath, func(path model.Path, value any) {
		text := manifest.String(value)
		for _, match := range bracedKey.FindAllStringSubmatch(wholeAction.ReplaceAllString(text, "\x00"), -1) {
			written, key := match[2], match[3]
			// In text for another tool, single braces may be that tool's own.
			isSingle := strings.Count(written, "{")+strings.Count(written, "}") == 2
			isOthers := match[1] != "" || isSingle && carriesText(path)
			if isOthers || !slices.ContainsFunc(rows, func(each row) bool { return givesKey(each, key) }) {
				continue
			}
			meant := "{{" + key + "}}"
			if e.goTemplate() {
				meant = "{{." + key + "}}"
			}
			e.faults = append(e.faults, &diag.Finding{
				Rule:     ruleid.MissingKey,
				Severity: model.Warning,
				At:       e.locate(path, text, written),
				Message:  fmt.Sprintf("%s has %s, which is no placeholder and is deployed as it is", e.set, written),
				Hint:     "did you mean " + meant + "?",
			})
		}
	})
}
