package fields

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
)

// Deviation is a field of a manifest that has another value in the cluster, or none.
type Deviation struct {
	Path string
	// Manager is another field manager that owns the field, if there is one.
	Manager string
	// hash covers the path and the live value.
	hash string
	// order says that the field is a list whose items are all there, in another order.
	order bool
}

// Deviations is sorted by path.
//
// Those in the server's answer to an apply are its defaults, its normal forms and the work of its
// webhooks. Their Digest is remembered, and only deviations beyond it are drift.
type Deviations []Deviation

// Deviate compares a manifest with the live object.
func Deviate(manifest, live map[string]any, ignore Ignore) Deviations {
	var found Deviations
	found.walk(start(manifest, live, ignore))
	slices.SortFunc(found, func(a, b Deviation) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.hash, b.hash)) })
	return found
}

func uncompared(path string) bool {
	switch path {
	case ".apiVersion", ".kind", ".status", ".metadata.name", ".metadata.namespace":
		return true
	}
	return false
}

func (d *Deviations) walk(c cursor) {
	if c.want == nil || c.masked() || uncompared(c.path) {
		return
	}
	switch c.shape() {
	case byField:
		live, _ := c.live.(map[string]any)
		for name, want := range c.want.(map[string]any) {
			// Most fields are equal, which is far cheaper to see than who owns them.
			if !equal(want, live[name]) {
				d.walk(c.field(name))
			}
		}
	case byKey:
		items := c.items()
		for _, item := range items {
			if item.live != nil {
				d.walk(item)
			} else if !item.masked() {
				d.add(item, nil)
			}
		}
		d.checkOrder(c, items)
	case byValue:
		want, _ := c.wantMask.strip(c.want).([]any)
		live, _ := c.live.([]any)
		missing := slices.DeleteFunc(slices.Clone(want), func(a any) bool {
			return slices.ContainsFunc(live, func(b any) bool { return equal(a, b) })
		})
		if len(missing) > 0 {
			d.add(c, missing)
		}
	case whole:
		want, live := c.wantMask.strip(c.want), c.liveMask.strip(c.live)
		if same := equal(want, live) || empty(want) && empty(live); !same && !c.ignored() {
			d.add(c, live)
		}
	}
}

// checkOrder covers the lists whose order changes what a pod does. Any client may sort the others.
func (d *Deviations) checkOrder(list cursor, items []cursor) {
	if name := list.path[strings.LastIndexByte(list.path, '.')+1:]; name != "env" && name != "initContainers" && name != "containers" {
		return
	}
	items = slices.DeleteFunc(items, func(item cursor) bool { return item.live == nil || item.masked() })
	byIndex := func(a, b cursor) int { return cmp.Compare(a.index, b.index) }
	if slices.IsSortedFunc(items, byIndex) {
		return
	}
	slices.SortFunc(items, byIndex)
	var order strings.Builder
	for _, item := range items {
		order.WriteString(item.path)
	}
	*d = append(*d, Deviation{Path: "the order of " + list.path[1:], hash: shortHash(order.String()), order: true})
}

// OfValues leaves out the deviations in the order of a list.
func (d Deviations) OfValues() Deviations {
	return slices.DeleteFunc(slices.Clone(d), func(deviation Deviation) bool { return deviation.order })
}

func (d *Deviations) add(c cursor, value any) {
	text, _ := json.Marshal(value) // The value was read from JSON.
	*d = append(*d, Deviation{Path: c.path[1:], Manager: c.rival(), hash: shortHash(c.path + "=" + string(text))})
}

const (
	hashLength = 8
	// maxHashes bounds a digest. Beyond it one hash covers all, and drift is told less exactly.
	maxHashes = 32
)

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])[:hashLength]
}

// Digest returns a short text from which no value can be read back.
func (d Deviations) Digest() string {
	var hashes strings.Builder
	for _, deviation := range d {
		hashes.WriteString(deviation.hash)
	}
	if len(d) > maxHashes {
		return "*" + shortHash(hashes.String())
	}
	return hashes.String()
}

// Beyond returns the deviations that an earlier Digest does not cover.
func (d Deviations) Beyond(digest string) Deviations {
	if d.Digest() == digest {
		return nil
	}
	accepted := splitHashes(digest)
	return slices.DeleteFunc(slices.Clone(d), func(deviation Deviation) bool { return accepted[deviation.hash] })
}

func splitHashes(digest string) map[string]bool {
	hashes := map[string]bool{}
	for ; len(digest) >= hashLength; digest = digest[hashLength:] {
		hashes[digest[:hashLength]] = true
	}
	return hashes
}
