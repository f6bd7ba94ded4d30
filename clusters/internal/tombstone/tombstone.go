// Package tombstone records in a member cluster that an app has deleted objects there. A deletion
// leaves no object to carry a mark, and a hub that is restored from before it would create them again.
package tombstone

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
)

const (
	// NamePrefix, with the hub's ID, names the ConfigMap.
	NamePrefix = "flotilla-deletions-"

	format, formatKey = "1", "format"
	// capacity keeps the ConfigMap below half of what one may hold. The oldest tombstones make room.
	capacity = 2000
)

// ErrRefused says that the cluster does not let flotilla keep tombstones.
var ErrRefused = errors.New("the cluster refuses it")

// Tombstone is the last deletion by an app of some name.
type Tombstone struct {
	// App and Created are the app's UID, and its creation in Unix seconds.
	App       types.UID `json:"app"`
	Created   int64     `json:"created"`
	Operation int64     `json:"operation"`
	// Whole says that all of the app's objects were to go, and not only some to be pruned.
	Whole bool `json:"whole,omitempty"`
	// Identity is the UID of the hub's identity Secret, which an export does not keep.
	Identity types.UID `json:"identity"`
	// Undecided says that a restored hub met the deletion, and nobody asked to undo it before the app went again.
	Undecided bool `json:"undecided,omitempty"`
	// At is the time of the deletion, in Unix seconds.
	At int64 `json:"at"`
}

// ID tells the deletion from all others.
func (t *Tombstone) ID() string { return fmt.Sprintf("%s-%d", t.App, t.Operation) }

// Store is one hub's ConfigMap of tombstones in one cluster. Only the cluster's owner writes it, so it
// is read once.
type Store struct {
	ConfigMaps dynamic.ResourceInterface
	Name       string
	// Key signs each value. The namespace may be one that others can write to, and what they write is ignored.
	Key []byte

	mu sync.Mutex
	// data is nil until it has been read. version is empty if there is no ConfigMap.
	data    map[string]string
	version string
}

// key fits any app's namespace and name into what a ConfigMap allows.
func key(app string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(app))) }

func decode(text string) *Tombstone {
	var t Tombstone
	if text == "" || json.Unmarshal([]byte(text), &t) != nil {
		return nil
	}
	return &t
}

func (s *Store) signed(key, text string) string {
	mac := hmac.New(sha256.New, s.Key)
	fmt.Fprint(mac, "tombstone ", key, " ", text)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:12]) + " " + text
}

// verified returns the values that signed gave, without their signatures.
func (s *Store) verified(stored map[string]string) map[string]string {
	data := map[string]string{}
	for key, value := range stored {
		if _, text, _ := strings.Cut(value, " "); hmac.Equal([]byte(value), []byte(s.signed(key, text))) {
			data[key] = text
		}
	}
	return data
}

// refused holds for a webhook that is down too: the deletion that is to be recorded may be that webhook's.
func refused(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	codes := []int32{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusUnprocessableEntity}
	return ok && (slices.Contains(codes, status.ErrStatus.Code) || syncerr.WebhookDown(err))
}

func (s *Store) load(ctx context.Context) error {
	if s.data != nil {
		return nil
	}
	obj, err := s.ConfigMaps.Get(ctx, s.Name, metav1.GetOptions{})
	if refused(err) {
		s.data, s.version = map[string]string{}, ""
		return nil
	}
	if err != nil {
		return fmt.Errorf("read ConfigMap %s: %w", s.Name, err)
	}
	stored, _, _ := unstructured.NestedStringMap(obj.Object, "data")
	data := s.verified(stored)
	if cmp.Or(data[formatKey], format) != format {
		return fmt.Errorf("the ConfigMap %s/%s has format %q, and this version reads %q: upgrade flotilla, or delete it", obj.GetNamespace(), s.Name, data[formatKey], format)
	}
	s.data, s.version = data, obj.GetResourceVersion()
	return nil
}

// Get returns the tombstone of an app, which is "namespace/name", or nil.
func (s *Store) Get(ctx context.Context, app string) (*Tombstone, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.load(ctx); err != nil {
		return nil, err
	}
	return decode(s.data[key(app)]), nil
}

// Put replaces an app's tombstone.
func (s *Store) Put(ctx context.Context, app string, t Tombstone) error {
	text, err := json.Marshal(t)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.load(ctx); err != nil {
		return err
	}
	data := with(s.data, key(app), string(text))
	stored := make(map[string]any, len(data))
	for key, text := range data {
		stored[key] = s.signed(key, text)
	}
	obj := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": stored}}
	obj.SetName(s.Name)
	obj.SetResourceVersion(s.version)
	if s.version == "" {
		obj, err = s.ConfigMaps.Create(ctx, obj, metav1.CreateOptions{FieldManager: v1alpha1.FieldManager})
	} else {
		obj, err = s.ConfigMaps.Update(ctx, obj, metav1.UpdateOptions{FieldManager: v1alpha1.FieldManager})
	}
	switch {
	case err == nil:
		s.data, s.version = data, obj.GetResourceVersion()
		return nil
	case refused(err) && (s.version == "" || !apierrors.IsNotFound(err)):
		// This owner remembers it all the same, and so does not ask again.
		s.data = data
		return fmt.Errorf("write ConfigMap %s: %w: %w", s.Name, ErrRefused, err)
	}
	s.data = nil
	return fmt.Errorf("write ConfigMap %s: %w", s.Name, err)
}

// with returns a copy of data that holds one more tombstone, and no more than the capacity.
func with(data map[string]string, key, text string) map[string]string {
	data = maps.Clone(data)
	delete(data, formatKey)
	if delete(data, key); len(data) >= capacity {
		at := make(map[string]int64, len(data))
		for key, text := range data {
			at[key] = cmp.Or(decode(text), &Tombstone{}).At
		}
		oldest := slices.SortedFunc(maps.Keys(data), func(a, b string) int { return cmp.Compare(at[a], at[b]) })
		for _, key := range oldest[:len(data)-capacity+1] {
			delete(data, key)
		}
	}
	data[formatKey], data[key] = format, text
	return data
}
