package desired

import (
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"flotilla.dev/flotilla/internal/seal"
)

// objectsInMemory is how many rendered objects of idle apps a replica holds.
const objectsInMemory = 4000

// store keeps the other renders in files between reconciles, so that the heap does not grow with what
// the apps deploy. Renders hold secrets, so the files are sealed with a key that dies with the process.
type store struct {
	dir    string
	cipher cipher.AEAD
	// room is how many more objects may stay in memory.
	room atomic.Int64
}

// location is where one render is kept: in a file, or with no path, in memory. Either is given back
// once no target refers to it.
type location struct{ path string }

// newStore returns nil, which keeps everything in memory, if there is no directory.
func newStore(dir string) (*store, error) {
	if dir == "" {
		return nil, nil
	}
	_ = os.RemoveAll(dir) // What an earlier process left cannot be read, and only takes space.
	s := &store{dir: dir}
	s.room.Store(objectsInMemory)
	var err error
	s.cipher, err = seal.New([]byte(rand.Text()), "renders")
	return s, err
}

// put takes a target's objects away if there is no room for them. If the disk fails, they stay.
func (s *store) put(t *Target) {
	// Objects that vary may still be exchanged for the hub's copy.
	if s == nil || t == nil || len(t.Objects) == 0 || (t.varies() && t.origin != keptOnHub) {
		return
	}
	if t.stored == nil {
		t.stored = s.find(t.Objects)
	}
	if t.stored != nil && t.stored.path != "" {
		t.Objects = nil
	}
}

func (s *store) find(objects []*unstructured.Unstructured) *location {
	count, found := int64(len(objects)), &location{}
	if s.room.Add(-count) >= 0 {
		runtime.AddCleanup(found, func(count int64) { s.room.Add(count) }, count)
		return found
	}
	s.room.Add(count)

	contents := make([]map[string]any, len(objects))
	for i, obj := range objects {
		contents[i] = obj.Object
	}
	plain, err := json.Marshal(contents)
	found.path = filepath.Join(s.dir, rand.Text())
	if err != nil || os.MkdirAll(s.dir, 0o700) != nil || os.WriteFile(found.path, s.cipher.Seal(nil, nil, plain, []byte(found.path)), 0o600) != nil {
		os.Remove(found.path)
		return nil
	}
	runtime.AddCleanup(found, func(path string) { os.Remove(path) }, found.path)
	return found
}

// load gives a target its objects back.
func (s *store) load(t *Target) error {
	if t == nil || t.stored == nil || t.Objects != nil {
		return nil
	}
	sealed, err := os.ReadFile(t.stored.path)
	if err != nil {
		return err
	}
	plain, err := s.cipher.Open(nil, nil, sealed, []byte(t.stored.path))
	if err != nil {
		return err
	}
	var contents []map[string]any
	if err := utiljson.Unmarshal(plain, &contents); err != nil {
		return err
	}
	for _, content := range contents {
		t.Objects = append(t.Objects, &unstructured.Unstructured{Object: content})
	}
	return nil
}
