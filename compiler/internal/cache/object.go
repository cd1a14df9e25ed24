package cache

import (
	"encoding/binary"

	"github.com/garboard/garboard/compiler/model"
)

// An object is stored as fields that each start with their length, so that its
// JSON and YAML are used where they lie, neither parsed nor copied.

func appendField[T string | []byte](data []byte, field T) []byte {
	return append(binary.AppendUvarint(data, uint64(len(field))), field...)
}

func cutField(data []byte) (field, rest []byte) {
	length, n := binary.Uvarint(data)
	if n <= 0 || length > uint64(len(data)-n) {
		return nil, nil
	}
	end := n + int(length)
	return data[n:end:end], data[end:]
}

// textFields returns an object's short fields, in the order in which they are stored.
func textFields(object *model.Object) []*string {
	return []*string{&object.APIVersion, &object.Kind, &object.Namespace, &object.Name, &object.GenerateName}
}

func encodeObject(object *model.Object) []byte {
	const roomForMetadata = 1024
	data := make([]byte, 0, len(object.JSON)+len(object.YAML)+roomForMetadata)
	for _, text := range textFields(object) {
		data = appendField(data, *text)
	}
	for _, texts := range []map[string]string{object.Labels, object.Annotations} {
		var pairs []byte
		for key, value := range texts {
			pairs = appendField(appendField(pairs, key), value)
		}
		data = appendField(data, pairs)
	}
	return appendField(appendField(data, object.JSON), object.YAML)
}

func decodeObject(digest model.Digest, data []byte) *model.Object {
	object := &model.Object{Digest: digest}
	var field []byte
	for _, text := range textFields(object) {
		field, data = cutField(data)
		*text = string(field)
	}
	for _, texts := range []*map[string]string{&object.Labels, &object.Annotations} {
		field, data = cutField(data)
		if len(field) > 0 {
			*texts = map[string]string{}
		}
		for len(field) > 0 {
			var key, value []byte
			key, field = cutField(field)
			value, field = cutField(field)
			(*texts)[string(key)] = string(value)
		}
	}
	object.JSON, data = cutField(data)
	object.YAML, _ = cutField(data)
	return object
}
