package manifest

import (
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// item is an object, and its place in its document.
type item struct {
	*unstructured.Unstructured
	doc  Document
	path string
	// repeatedKeys is shared by a document's items, since it parses the whole of a list again.
	repeatedKeys func() error
}

func readItems(file string, data []byte) ([]item, error) {
	docs, err := Documents(file, data)
	if err != nil {
		return nil, err
	}
	var items []item
	for _, doc := range docs {
		objects, err := doc.Objects()
		if err != nil {
			return nil, err
		}
		_, list, isList := listItems(doc.Value, "")
		repeatedKeys := sync.OnceValue(doc.refuseRepeatedKeys)
		for i, object := range objects {
			next := item{Unstructured: object, doc: doc, repeatedKeys: repeatedKeys}
			if isList {
				next.path = fmt.Sprintf("%s[%d]", list, i)
			}
			items = append(items, next)
		}
	}
	return items, nil
}

func (i item) decode(into any) error {
	if err := i.repeatedKeys(); err != nil {
		return err
	}
	return i.doc.decode(i.Object, i.path, into)
}
