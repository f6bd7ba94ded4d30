package cache

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

// Beside each released version's file lie the member's objects, as its API server held them then.
func TestEachVersionsFileHoldsTheMembersObjects(t *testing.T) {
	files, err := filepath.Glob("../../../test/e2e/stored/testdata/*/*.db.gz")
	if err != nil || len(files) == 0 {
		t.Fatalf("no file is stored: %v", err)
	}
	for _, file := range files {
		dir := filepath.Dir(file)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			c := openStored(t, file)
			defer c.Close()
			held := 0
			for _, want := range storedObjects(t, filepath.Join(dir, "member.yaml")) {
				if labelled(want) {
					held++
					wantStored(t, c, want)
				}
			}
			if stats := c.Stats(); held == 0 || stats.Values != held || stats.SetAside > 0 {
				t.Errorf("the member held %d objects, and the file gives %+v", held, stats)
			}
		})
	}
}

func wantStored(t *testing.T, c *Cache, want *unstructured.Unstructured) {
	t.Helper()
	for _, name := range c.store.Names() {
		covered, ok := parseTarget(name)
		if !ok || covered.Resource.GroupVersionKind() != want.GroupVersionKind() {
			continue
		}
		table := c.store.Table(name)
		value, err := table.Get(c.key(covered.Resource, want.GetNamespace(), want.GetName()))
		e2e.Must(t, err)
		got, err := record(value).object(covered.Resource)
		e2e.Must(t, err)
		if diff := cmp.Diff(c.Redact(want), got); diff != "" {
			t.Errorf("%s (-member +file)\n%s", mark.Ref(want), diff)
		}
		if own, ok := mark.Of(want); !ok || record(value).app() != own.App || record(value).uid() != string(want.GetUID()) {
			t.Errorf("%s has the mark %+v, and is stored as %.200q", mark.Ref(want), own, value)
		}
		if revision(table.Version()) < revision(want.GetResourceVersion()) {
			t.Errorf("%s is of version %s, and its watch at %q", mark.Ref(want), want.GetResourceVersion(), table.Version())
		}
		return
	}
	t.Errorf("no table holds %s", mark.Ref(want))
}

// openStored opens a copy of a file, with the key of the hub that is stored beside it.
func openStored(t *testing.T, file string) *Cache {
	t.Helper()
	packed, err := os.ReadFile(file)
	e2e.Must(t, err)
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	e2e.Must(t, err)
	content, err := io.ReadAll(unpacker)
	e2e.Must(t, err)
	o := Options{Path: filepath.Join(t.TempDir(), "member.db"), Log: slog.New(slog.DiscardHandler)}
	e2e.Must(t, os.WriteFile(o.Path, content, 0o600))
	for _, object := range storedObjects(t, filepath.Join(filepath.Dir(file), "hub.yaml")) {
		if object.GetName() == "flotilla-identity" {
			key, _, _ := unstructured.NestedString(object.Object, "data", "digest-key")
			o.Key, err = base64.StdEncoding.DecodeString(key)
			e2e.Must(t, err)
		}
	}
	c, err := Open(o)
	e2e.Must(t, err)
	return c
}

func storedObjects(t *testing.T, file string) []*unstructured.Unstructured {
	t.Helper()
	text, err := os.ReadFile(file)
	e2e.Must(t, err)
	objects, err := sandbox.Parse(string(text))
	e2e.Must(t, err)
	return objects
}
