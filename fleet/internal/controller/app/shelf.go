package app

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// objectsInMemory is how many rendered objects of resting apps a replica holds.
const objectsInMemory = 4000

// shelf keeps the other renders in files between passes, so that the heap does not grow with what
// the apps deploy. Renders hold secrets, so the files are sealed with a key that dies with the process.
type shelf struct {
	dir  string
	seal cipher.AEAD
	// room is how many more objects may stay in memory.
	room atomic.Int64
}

// place is where one render rests: in a file, or with no path, in memory. Either is given back
// once no target refers to the place.
type place struct{ path string }

// newShelf returns nil, which keeps everything in memory, if there is no directory.
func newShelf(dir string) (*shelf, error) {
	if dir == "" {
		return nil, nil
	}
	_ = os.RemoveAll(dir) // What an earlier process left cannot be read, and only takes space.
	key := make([]byte, 32)
	rand.Read(key)
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	s := &shelf{dir: dir}
	s.room.Store(objectsInMemory)
	s.seal, err = cipher.NewGCMWithRandomNonce(block)
	return s, err
}

// put takes a target's objects away if there is no room for them. If the disk fails, they stay.
func (s *shelf) put(t *target) {
	// Objects that vary may still be exchanged for the hub's copy.
	if s == nil || t == nil || len(t.objects) == 0 || (t.varies() && !t.kept) {
		return
	}
	if t.place == nil {
		t.place = s.find(t.objects)
	}
	if t.place != nil && t.place.path != "" {
		t.objects = nil
	}
}

func (s *shelf) find(objects []*unstructured.Unstructured) *place {
	count, found := int64(len(objects)), &place{}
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
	if err != nil || os.MkdirAll(s.dir, 0o700) != nil || os.WriteFile(found.path, s.seal.Seal(nil, nil, plain, []byte(found.path)), 0o600) != nil {
		os.Remove(found.path)
		return nil
	}
	runtime.AddCleanup(found, func(path string) { os.Remove(path) }, found.path)
	return found
}

// fetch gives a target its objects back.
func (s *shelf) fetch(t *target) error {
	if t == nil || t.place == nil || t.objects != nil {
		return nil
	}
	sealed, err := os.ReadFile(t.place.path)
	if err != nil {
		return err
	}
	plain, err := s.seal.Open(nil, nil, sealed, []byte(t.place.path))
	if err != nil {
		return err
	}
	var contents []map[string]any
	if err := utiljson.Unmarshal(plain, &contents); err != nil {
		return err
	}
	for _, content := range contents {
		t.objects = append(t.objects, &unstructured.Unstructured{Object: content})
	}
	return nil
}

// unshelve comes before all else in a pass. A render that is lost is forgotten wherever it is held,
// because without its objects it would read as an app that wants everything pruned.
func (p *pass) unshelve() {
	if err := p.session.controller.shelf.fetch(p.good); err != nil {
		p.log().Info("an app's render is made again, because its file is lost", "error", err)
		p.good = nil
		p.newest.drop()
		p.other.drop()
		p.synced.drop()
		p.lookout.drop()
	}
}

// shelve ends a pass.
func (p *pass) shelve() {
	if !operation.Active(&p.progress) {
		p.session.controller.shelf.put(p.good)
	}
}
