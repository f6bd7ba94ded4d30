package connect

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"flotilla.dev/flotilla/internal/jsonobject"
)

// objectAnswers is the dynamic client's serializer, but for single objects. It would scan each of those six times.
type objectAnswers struct{ runtime.NegotiatedSerializer }

func (a objectAnswers) SupportedMediaTypes() []runtime.SerializerInfo {
	all := slices.Clone(a.NegotiatedSerializer.SupportedMediaTypes())
	for i := range all {
		if all[i].MediaType == runtime.ContentTypeJSON {
			all[i].Serializer = objectDecoder{all[i].Serializer}
		}
	}
	return all
}

type objectDecoder struct{ runtime.Serializer }

func (d objectDecoder) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (_ runtime.Object, _ *schema.GroupVersionKind, err error) {
	obj, single := into.(*unstructured.Unstructured)
	if !single {
		return d.Serializer.Decode(data, defaults, into)
	}
	if obj.Object, err = jsonobject.Decode(data); err != nil {
		return nil, nil, err
	}
	kind := obj.GroupVersionKind()
	if kind.Kind == "" {
		// The usual error quotes the answer, which may be a Secret.
		return nil, nil, runtime.NewMissingKindErr("the server's answer")
	}
	return obj, &kind, nil
}
