// Package stored holds what released versions have stored. Each folder of testdata is one version's, and
// docs/testing.md says how to add one. The tests here start today's flotilla on them. Tests beside the code
// open those objects that need no server.
package stored

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ObjectsFile holds a version's Objects. The earliest versions have none.
const ObjectsFile = "objects.json"

//go:embed testdata
var versions embed.FS

// Objects are those of a hub and a member, by name. They are a client.Reader.
type Objects map[string]json.RawMessage

// Each runs test on the Objects of each version.
func Each(t *testing.T, test func(*testing.T, Objects)) {
	t.Helper()
	EachWith(t, "flotilla-identity", test)
}

// EachWith is Each for the versions that have an object of that name. There must be one.
func EachWith(t *testing.T, name string, test func(*testing.T, Objects)) {
	t.Helper()
	files, err := fs.Glob(versions, "testdata/*/"+ObjectsFile)
	found := false
	for _, file := range files {
		var objects Objects
		text, err := versions.ReadFile(file)
		if err := errors.Join(err, json.Unmarshal(text, &objects)); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		if objects[name] != nil {
			found = true
			t.Run(path.Base(path.Dir(file)), func(t *testing.T) { test(t, objects) })
		}
	}
	if !found {
		t.Fatalf("no version has stored %s in %s: %v", name, ObjectsFile, err)
	}
}

// Get goes by the name alone.
func (o Objects) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if o[key.Name] == nil {
		return apierrors.NewNotFound(schema.GroupResource{Resource: "stored object"}, key.Name)
	}
	return json.Unmarshal(o[key.Name], into)
}

// List fails.
func (Objects) List(context.Context, client.ObjectList, ...client.ListOption) error {
	return errors.ErrUnsupported
}

// Read fails the test unless the object is there.
func (o Objects) Read(t *testing.T, name string, into client.Object) {
	t.Helper()
	if err := o.Get(t.Context(), client.ObjectKey{Name: name}, into); err != nil {
		t.Fatal(err)
	}
}
