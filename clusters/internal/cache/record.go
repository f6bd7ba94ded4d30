package cache

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"
	jsonv2 "github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/connect"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/internal/jsonobject"
)

// metadata is the little of an object that the cache itself reads.
type metadata struct {
	Name            string            `json:"name"`
	Namespace       string            `json:"namespace"`
	UID             string            `json:"uid"`
	ResourceVersion string            `json:"resourceVersion"`
	Generation      int64             `json:"generation"`
	Annotations     map[string]string `json:"annotations"`
	Finalizers      []string          `json:"finalizers"`
	ManagedFields   []struct {
		Manager string `json:"manager"`
		Time    string `json:"time"`
	} `json:"managedFields"`
}

func readMetadata(raw []byte) (metadata, error) {
	// Case matters: a custom resource may have a field "Metadata" of its own.
	var obj struct {
		Metadata *metadata `json:"metadata"`
	}
	if err := jsonv2.Unmarshal(raw, &obj, jsonobject.Lenient); err != nil || obj.Metadata == nil {
		return metadata{}, cmp.Or(err, errors.New("it has no metadata"))
	}
	return *obj.Metadata, nil
}

// fingerprint tells two states of an object apart by metadata alone. A restored etcd gives out the
// same resourceVersions again, so the times of the writes count too.
func (m metadata) fingerprint() string {
	hash := xxhash.New()
	fmt.Fprint(hash, m.Generation, m.ManagedFields)
	return m.UID + " " + m.ResourceVersion + " " + strconv.FormatUint(hash.Sum64(), 16)
}

// record is a stored object: its app, its fingerprint and its JSON, with a NUL after each of the
// first two. nil is an absent object.
type record []byte

// otherHub stands for the app of an object that another hub has applied.
const otherHub = "-"

func (r record) field(i int) []byte {
	if fields := bytes.SplitN(r, []byte{0}, 3); len(fields) == 3 {
		return fields[i]
	}
	return nil
}

func (r record) app() string         { return string(r.field(0)) }
func (r record) fingerprint() string { return string(r.field(1)) }

func (r record) uid() string {
	uid, _, _ := bytes.Cut(r.field(1), []byte{' '})
	return string(uid)
}

func (r record) object(resource connect.Resource) (*unstructured.Unstructured, error) {
	return decode(resource, r.field(2))
}

func decode(resource connect.Resource, raw []byte) (*unstructured.Unstructured, error) {
	fields, err := jsonobject.Decode(raw)
	if err != nil {
		return nil, err
	}
	obj := &unstructured.Unstructured{Object: fields}
	// The items of a list come without these.
	obj.SetGroupVersionKind(resource.GroupVersionKind())
	return obj, nil
}

func (c *Cache) newRecord(resource connect.Resource, m metadata, raw []byte) (record, error) {
	if m.Name == "" {
		return nil, errors.New("the server sent an object without a name")
	}
	if isSecret(resource) {
		obj, err := decode(resource, raw)
		if err != nil {
			return nil, err
		}
		c.redactSecret(obj)
		if raw, err = json.Marshal(obj.Object); err != nil {
			return nil, err
		}
	}
	var app []byte
	ref := v1alpha1.ObjectRef{Group: resource.Group, Kind: resource.Kind, Namespace: m.Namespace, Name: m.Name}
	if own, ok := mark.Parse(m.Annotations[v1alpha1.AnnotationMark]); ok && own.Object == ref {
		if app = []byte(otherHub); own.Hub == c.Hub {
			app = bytes.ReplaceAll([]byte(own.App), []byte{0}, nil)
			if slices.Contains(m.Finalizers, v1alpha1.FinalizerHook) {
				c.hooks.add(own.App, ref)
			}
		}
	}
	return bytes.Join([][]byte{app, []byte(m.fingerprint()), raw}, []byte{0}), nil
}

// key is the only part of an object that the file holds in the clear. A generated Secret's name
// ends in a hash of its values, so it is hidden too.
func (c *Cache) key(resource connect.Resource, namespace, name string) string {
	if isSecret(resource) {
		name = c.digest("name", namespace, name)
	}
	return namespace + "/" + name
}

// revision orders resourceVersions. It is 0 for the opaque ones of some aggregated servers.
func revision(resourceVersion string) uint64 {
	n, err := strconv.ParseUint(resourceVersion, 10, 64)
	if err != nil {
		return 0
	}
	return n
}
