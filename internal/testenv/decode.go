package testenv

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"testing"

	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	kjson "sigs.k8s.io/json"
)

// DecodeAsClient reads a stream with client-go's decoder, not with garboard's own.
func DecodeAsClient(t testing.TB, data []byte) []any {
	t.Helper()
	var objects []any
	for decoder := k8syaml.NewYAMLOrJSONDecoder(bytes.NewReader(data), 4096); ; {
		var raw json.RawMessage
		var object any
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return objects
		} else if err != nil {
			t.Fatal(err)
		}
		if kjson.UnmarshalCaseSensitivePreserveInts(raw, &object) == nil && object != nil {
			objects = append(objects, object)
		}
	}
}
