package build

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/fleet/internal/manifest"
)

// skipMarker is Argo CD's way to leave a file out, wherever in the file it stands.
const skipMarker = "+argocd:skip-file-rendering"

// lightBytes is the most text that is parsed outside a worker.
const lightBytes = 1 << 20

// IsJsonnet reports whether a directory's file is a Jsonnet program.
func IsJsonnet(name string) bool { return strings.HasSuffix(name, ".jsonnet") }

// IsSkipped reports whether a file asks to be left out of its directory's render.
func IsSkipped(data []byte) bool { return bytes.Contains(data, []byte(skipMarker)) }

// IsLight reports whether a job cannot run away: a little plain YAML or JSON, with no aliases.
func (j *Job) IsLight() bool {
	if j.Directory == nil {
		return false
	}
	size := 0
	for name, data := range j.Files {
		size += len(data)
		if size > lightBytes || IsJsonnet(name) || mayHaveAliases(data) {
			return false
		}
	}
	return true
}

func mayHaveAliases(data []byte) bool {
	return bytes.ContainsRune(data, '&') && bytes.ContainsRune(data, '*')
}

// RunDirectory renders a Directory job. Any number may run at a time.
func RunDirectory(job *Job) (*Output, error) {
	out := &Output{}
	for _, name := range job.Directory.Manifests {
		if isBlank(name, job.Files[name]) {
			out.Blank = append(out.Blank, name)
		}
		objects, err := fileObjects(job, name, out)
		if err != nil {
			return nil, err
		}
		if err := out.add(objects...); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func fileObjects(job *Job, name string, out *Output) ([]*unstructured.Unstructured, error) {
	if IsJsonnet(name) {
		return evaluateJsonnet(job, name)
	}
	data := manifest.Clean(job.Files[name])
	if IsSkipped(data) {
		return nil, nil
	}
	docs, err := manifest.Documents(name, data)
	if err != nil {
		return nil, err
	}
	// Bare text is no file of settings either: it is what a manifest reads as when it is overwritten by mistake.
	if !slices.ContainsFunc(docs, func(d manifest.Document) bool {
		_, isText := d.Value.(string)
		return isText || resemblesObject(d.Value)
	}) {
		return nil, nil
	}
	for _, doc := range docs {
		if fields, ok := doc.Value.(map[string]any); ok {
			out.place(&unstructured.Unstructured{Object: fields}, name+":"+strconv.Itoa(doc.Line))
		}
	}
	return objectsOf(docs)
}

// resemblesObject tells a manifest, even a faulty one, from a file of settings that lies beside it.
func resemblesObject(value any) bool {
	if items, ok := value.([]any); ok {
		return slices.ContainsFunc(items, resemblesObject)
	}
	fields, _ := value.(map[string]any)
	identifying, others := 0, 0
	for name, field := range fields {
		switch strings.ToLower(strings.Trim(name, " \u00a0\u200b\ufeff")) {
		case "apiversion":
			// A chart and some tools have such a version too, beside a name of their own.
			if text, _ := field.(string); kubernetesVersion.MatchString(text) && fields["name"] == nil {
				return true
			}
			identifying++
		case "kind", "metadata":
			identifying++
		case "spec", "items", "data", "stringdata":
			others++
		}
	}
	return identifying > 0 && identifying+others >= 2
}

var kubernetesVersion = regexp.MustCompile(`^(v1|(apps|batch|policy|autoscaling|[a-z.]+\.k8s\.io)/v\d\w*)$`)
