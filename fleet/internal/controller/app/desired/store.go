package desired

import (
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"weak"

	jsonv2 "github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/fleet/internal/memo"
	"flotilla.dev/flotilla/internal/jsonobject"
	"flotilla.dev/flotilla/internal/seal"
)

const (
	// recentBudget bounds, in bytes, the objects of the renders that were last used.
	recentBudget = 32 << 20
	// smallRender is the size of JSON up to which a file would cost more than it saves.
	smallRender = 1 << 10
)

// store keeps renders as JSON between reconciles, so that the heap does not grow with what the apps
// deploy. Renders hold secrets, so the files are sealed with a key that dies with the process.
type store struct {
	dir    string
	cipher cipher.AEAD
	recent *memo.Cache[contentSum, recentRender]

	mu sync.Mutex
	// locations lets the apps of a set share one copy.
	locations map[contentSum]weak.Pointer[location]
}

type contentSum [sha256.Size]byte

// location is where one render is kept: in a file, or as text. It is given back once no target refers to it.
type location struct {
	sum  contentSum
	path string
	text []byte
	size int
}

type recentRender struct {
	objects []*unstructured.Unstructured
	size    int
}

// cost estimates the heap that the objects take, with what a cluster derives from them.
func (r recentRender) cost() int { return 4*r.size + 1500*len(r.objects) }

// newStore returns nil, which keeps everything in memory, if there is no directory.
func newStore(dir string) (*store, error) {
	if dir == "" {
		return nil, nil
	}
	_ = os.RemoveAll(dir) // What an earlier process left cannot be read, and only takes space.
	s := &store{dir: dir, recent: memo.New[contentSum](recentBudget, recentRender.cost), locations: map[contentSum]weak.Pointer[location]{}}
	var err error
	s.cipher, err = seal.New([]byte(rand.Text()), "renders")
	return s, err
}

// put takes a target's objects away. If the disk fails, they stay.
func (s *store) put(t *Target) {
	// Objects that vary may still be exchanged for the hub's copy.
	if s == nil || t == nil || len(t.Objects) == 0 || (t.varies() && t.origin != keptOnHub) {
		return
	}
	if t.stored == nil {
		t.stored = s.find(t.Objects)
	}
	if t.stored != nil {
		s.recent.Put(t.stored.sum, recentRender{t.Objects, t.stored.size})
		t.Objects = nil
	}
}

// find returns the location of these objects, which it writes if there is none. It is nil if that fails.
func (s *store) find(objects []*unstructured.Unstructured) *location {
	contents := make([]map[string]any, len(objects))
	for i, obj := range objects {
		contents[i] = obj.Object
	}
	text, err := json.Marshal(contents)
	if err != nil {
		return nil
	}
	sum := contentSum(sha256.Sum256(text))
	s.mu.Lock()
	found := s.locations[sum].Value()
	s.mu.Unlock()
	if found != nil {
		return found
	}

	if found = (&location{sum: sum, size: len(text)}); len(text) <= smallRender {
		found.text = text
	} else if found.path = filepath.Join(s.dir, rand.Text()); !s.write(found.path, text) {
		return nil
	}
	pointer := weak.Make(found)
	runtime.AddCleanup(found, func(path string) {
		if s.unlist(sum, pointer); path != "" {
			os.Remove(path)
		}
	}, found.path)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.locations[sum] = pointer
	return found
}

func (s *store) write(path string, text []byte) (ok bool) {
	if os.MkdirAll(s.dir, 0o700) != nil || os.WriteFile(path, s.cipher.Seal(nil, nil, text, []byte(path)), 0o600) != nil {
		os.Remove(path)
		return false
	}
	return true
}

// unlist leaves alone another location that the content has been given since.
func (s *store) unlist(sum contentSum, which weak.Pointer[location]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.locations[sum] == which {
		delete(s.locations, sum)
		s.recent.Forget(sum)
	}
}

// load gives a target its objects back.
func (s *store) load(t *Target) (err error) {
	if t == nil || t.stored == nil || t.Objects != nil {
		return nil
	}
	if recent, ok := s.recent.Get(t.stored.sum); ok {
		t.Objects = recent.objects
	} else if t.Objects, err = s.read(t.stored); err != nil {
		// The render that takes this one's place must not be given the same file.
		s.unlist(t.stored.sum, weak.Make(t.stored))
	}
	return err
}

func (s *store) read(from *location) ([]*unstructured.Unstructured, error) {
	text := from.text
	if from.path != "" {
		sealed, err := os.ReadFile(from.path)
		if err != nil {
			return nil, err
		}
		if text, err = s.cipher.Open(nil, nil, sealed, []byte(from.path)); err != nil {
			return nil, err
		}
	}
	var contents []jsonobject.Object
	if err := jsonv2.Unmarshal(text, &contents, jsonobject.Lenient); err != nil {
		return nil, err
	}
	objects := make([]*unstructured.Unstructured, len(contents))
	for i, content := range contents {
		objects[i] = &unstructured.Unstructured{Object: content}
	}
	return objects, nil
}
