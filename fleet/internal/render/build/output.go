package build

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/fleet/internal/manifest"
	"flotilla.dev/flotilla/fleet/internal/render/generated"
)

// The limits of what one source may render to.
const (
	MaxObjects     = 10_000
	MaxOutputBytes = 32 << 20
)

var errTooLarge = fmt.Errorf("the objects come to more than the limit of %d MiB; split the app", MaxOutputBytes>>20)

// Output is what a job rendered to.
type Output struct {
	// Objects holds each object as JSON, and Bytes their total size.
	Objects [][]byte
	Bytes   int
	// CRDs counts the objects at the start that come from a chart's crds/, and so depend on no value.
	CRDs int
	// Varying holds, by an object's index, the paths of its fields that another render would change.
	Varying  map[int][][]string
	Warnings []string
	// Blank names the source's files of manifests and values that hold nothing, not even a comment, apart from a chart's own.
	// BlankElsewhere names such files of other sources, remote bases and URLs.
	Blank, BlankElsewhere []string
	// Places holds the file of each of Argo CD's objects, by its kind and name, where that is known.
	Places map[string]string
	// Secrets holds the values that were decrypted.
	Secrets []string
	// ReadsAppName and ReadsCapabilities are false if the objects cannot depend on these.
	ReadsAppName, ReadsCapabilities bool
	// LooksUp says that a chart with no cluster called lookup. Failure is why it then gave no objects.
	LooksUp bool
	Failure string
	// Lookups holds the first few of those calls.
	Lookups []generated.Query
	// Generated is set for a job with a State.
	Generated generated.Outcome
	// SchemaURLs is all that is set for a job with FindSchemas.
	SchemaURLs []string
}

// isBlank reports whether a file is named like a manifest and holds only white space.
func isBlank(name string, data []byte) bool { return IsManifestName(name) && HoldsNothing(data) }

// mountID ends the directory of a remote base, and differs for each ref.
var mountID = regexp.MustCompile(`@[0-9a-f]{12}/`)

// noteBlankInOverlay takes the files of a Kustomize job. One of a remote base has the same name at every ref,
// or a file that was always blank would seem newly so at each upgrade.
func (o *Output) noteBlankInOverlay(files Files) {
	for name, data := range files {
		if !isBlank(name, data) {
			continue
		}
		if own, found := strings.CutPrefix(name, LocalMount+"/"); found {
			o.Blank = append(o.Blank, own)
		} else if remote, found := strings.CutPrefix(name, RemoteMount+"/"); found {
			o.BlankElsewhere = append(o.BlankElsewhere, mountID.ReplaceAllString(remote, "/"))
		}
	}
	slices.Sort(o.Blank)
	slices.Sort(o.BlankElsewhere)
}

// IsManifestName reports whether a file is named as YAML, JSON or Jsonnet.
func IsManifestName(name string) bool { return manifest.IntendedName(name) == name }

// HoldsNothing reports whether a file holds only white space.
func HoldsNothing(data []byte) bool { return len(bytes.TrimSpace(manifest.Clean(data))) == 0 }

// prints reports whether an object holds a text.
func (o *Output) prints(text string) bool {
	return slices.ContainsFunc(o.Objects, func(object []byte) bool { return bytes.Contains(object, []byte(text)) })
}

// place notes where an object is written, if it is one that may fail to be converted.
func (o *Output) place(object *unstructured.Unstructured, where string) {
	if where != "" && object.GroupVersionKind().Group == "argoproj.io" {
		if o.Places == nil {
			o.Places = map[string]string{}
		}
		o.Places[object.GetKind()+" "+object.GetName()] = where
	}
}

func (o *Output) add(objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		data, err := json.Marshal(object.Object)
		if err != nil {
			return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
		if manifest.HoldsLFSPointer(data) {
			return fmt.Errorf("%s %s: one of its files: %w", object.GetKind(), object.GetName(), manifest.ErrLFSPointer)
		}
		if err := o.addJSON(data); err != nil {
			return err
		}
	}
	return nil
}

func (o *Output) addJSON(object []byte) error {
	if len(o.Objects) == MaxObjects {
		return fmt.Errorf("there are more than the limit of %d objects; split the app", MaxObjects)
	}
	if o.Bytes += len(object); o.Bytes > MaxOutputBytes {
		return errTooLarge
	}
	o.Objects = append(o.Objects, object)
	return nil
}

// objectsOf returns the objects of documents, each of which must have a name.
func objectsOf(docs []manifest.Document) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for _, doc := range docs {
		objects, err := doc.Objects()
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			if object.GetName() == "" && object.GetGenerateName() == "" {
				return nil, doc.Errorf("the %s has no metadata.name", object.GetKind())
			}
		}
		all = append(all, objects...)
	}
	return all, nil
}

func parseObjects(file string, data []byte) ([]*unstructured.Unstructured, error) {
	docs, err := manifest.Documents(file, data)
	if err != nil {
		return nil, err
	}
	return objectsOf(docs)
}
