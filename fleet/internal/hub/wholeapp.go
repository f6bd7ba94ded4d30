package hub

import (
	"bytes"
	"cmp"
	"sync"
	"weak"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/klauspost/compress/s2"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// wholeApp holds what a summary lacks, if anything: the app itself, or its status in a packed form. That
// takes a fraction of the memory, and has no pointers for the collector to follow.
type wholeApp struct {
	mu     sync.Mutex
	app    *v1alpha1.FleetApp
	packed []byte
	// unpacked serves all readers for as long as one of them holds it.
	unpacked weak.Pointer[v1alpha1.FleetApp]
}

// fieldByField has none of the status's methods, which are about what fits on the hub.
type fieldByField v1alpha1.FleetAppStatus

// encoding leaves out only what the hub's form does. Otherwise an empty struct behind a pointer would come back as nil.
var encoding = json.JoinOptions(decoding, jsonv1.OmitEmptyWithLegacySemantics(true), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true))

// dictionary is the first status that was packed. It has the names of the fields, and much else that
// a replica's apps have in common. A restart packs every status, for which gzip is too slow.
var (
	dictionary     *s2.Dict
	makeDictionary sync.Once
)

func packStatus(text []byte) []byte {
	makeDictionary.Do(func() { dictionary = s2.MakeDict(append(make([]byte, s2.MinDictSize), text...), nil) })
	return bytes.Clone(dictionary.Encode(nil, text))
}

// Store takes nil to hold nothing.
func (w *wholeApp) Store(app *v1alpha1.FleetApp) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.app, w.packed, w.unpacked = app, nil, weak.Pointer[v1alpha1.FleetApp]{}
}

// load returns the app of a summary, or nil.
func (w *wholeApp) load(summary *v1alpha1.AppSummary) *v1alpha1.FleetApp {
	w.mu.Lock()
	defer w.mu.Unlock()
	if app := cmp.Or(w.app, w.unpacked.Value()); app != nil || w.packed == nil {
		return app
	}
	app := summary.WithoutStatus()
	app.TypeMeta = appType
	text, err := dictionary.Decode(nil, w.packed)
	if err != nil || json.Unmarshal(text, (*fieldByField)(&app.Status), decoding) != nil {
		return nil // The caller asks the API server.
	}
	w.unpacked = weak.Make(app)
	return app
}

func (w *wholeApp) compact(app *v1alpha1.FleetApp) (ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// An unreadable status is in no field, and would come back as an empty one.
	if w.packed == nil && app.Status.Unreadable == "" {
		if text, err := json.Marshal((*fieldByField)(&app.Status), encoding); err == nil {
			w.app, w.packed = nil, packStatus(text)
		}
	}
	return w.packed != nil
}

// Compact holds an app that is not about to be read in little memory, from which Held unpacks it. It
// reports false unless the app is the cache's version.
func (s Summaries) Compact(app *v1alpha1.FleetApp) (held bool) {
	cached := s.get(keyOf(app))
	return cached != nil && cached.UID == app.UID && cached.ResourceVersion == app.ResourceVersion && cached.whole.compact(app)
}
