package image

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// istioSettings are the values from which Istio's injector puts the image of each sidecar and gateway together.
type istioSettings struct {
	Global struct {
		Hub     string `json:"hub"`
		Tag     any    `json:"tag"`
		Variant string `json:"variant"`
		Proxy   struct {
			Image string `json:"image"`
		} `json:"proxy"`
		ProxyInit struct {
			Image string `json:"image"`
		} `json:"proxy_init"`
	} `json:"global"`
}

// istioValues changes a text if it is the injector's values.
func (f finder) istioValues(text string) (string, bool) {
	var settings istioSettings
	if !strings.Contains(text, `"proxy_init"`) || json.Unmarshal([]byte(text), &settings) != nil {
		return "", false
	}
	global := settings.Global
	tag, _ := global.Tag.(string)
	if number, isNumber := global.Tag.(float64); isNumber {
		tag = strconv.FormatFloat(number, 'f', -1, 64)
	}
	if global.Variant != "" {
		tag += "-" + global.Variant
	}

	text = f.lines("", text, inProse)
	hub := f.change(Use{global.Hub, Prefix})
	for _, name := range []string{global.Proxy.Image, global.ProxyInit.Image} {
		inHub := "/" + name + ":" + tag
		if _, ok := Parse(global.Hub + inHub); !ok || strings.Contains(name, "/") {
			continue
		}
		// The injector takes a name with a slash as it is, which is the only way to give it a digest.
		if changed := f.change(Use{global.Hub + inHub, Whole}); changed != hub+inHub {
			field := regexp.MustCompile(`("image":\s*")` + regexp.QuoteMeta(name) + `"`)
			text = field.ReplaceAllString(text, "${1}"+changed+`"`)
		}
	}
	return text, true
}
