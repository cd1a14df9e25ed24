package validate

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler/model"
)

func (v *Validator) checkBuiltin(root place, o *model.Object) {
	goType, ok := scheme.Scheme.AllKnownTypes()[kschema.FromAPIVersionAndKind(o.APIVersion, o.Kind)]
	if !ok {
		v.checkMetadata(root, o)
		return
	}
	v.goTypes.check(root, root.body, goType)
	typed := reflect.New(goType).Interface()
	if root.malformed || kjson.UnmarshalCaseSensitivePreserveInts(o.JSON, typed) != nil {
		return
	}
	if meta, ok := typed.(metav1.Object); ok {
		checkObjectMeta(root.at("metadata"), o, meta)
	}
}
