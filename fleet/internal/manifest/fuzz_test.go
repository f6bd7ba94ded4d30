package manifest

import (
	"bytes"
	"encoding/json"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

var files = []string{
	"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels: {x: null}\ndata:\n  text: |\n    one\n    two\n",
	"# first\n---\na: &x [1, 2.5, yes, ~, 0x1f, 1e3, 2024-01-02]\nb: *x\n...\n--- {c: \"\\u00e9\"}\n",
	"base: &b {a: 1}\nmerged: {<<: *b, 1: one, 1.5: !!binary aGk=, true: !!str 3}\n",
	`{"apiVersion": "v1", "kind": "SecretList", "items": [{"metadata": {"name": "a"}, "stringData": {"k": "v"}}]} [9007199254740993]`,
	"apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  sources: [{repoURL: r, helm: {valuesObject: {a: 1}}}]\n  destination: {name: dev}\n",
	"kind: ApplicationSet\napiVersion: argoproj.io/v1alpha1\nmetadata: {name: s}\nspec: {generators: [{list: {elements: [{a: b}]}}], template: {spec: {source: {plugin: {}}}}}\n",
	"a:\n  - b\n c: [\n",
}

func addFiles(f *testing.F) {
	for _, text := range files {
		f.Add(text)
	}
}

func valuesIn(text string) ([]any, error) {
	docs, err := Documents("f", []byte(text))
	var values []any
	for _, doc := range docs {
		values = append(values, doc.Value)
	}
	return values, err
}

func FuzzEveryEncodingReadsAsTheCleanFile(f *testing.F) {
	addFiles(f)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\ufeff\x00") {
			t.Skip()
		}
		want, wantErr := Documents("f", []byte(text))
		variants := map[string]string{"a byte order mark": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n")}
		for name, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
			variants[name], _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(variants["CRLF"])
		}
		for name, variant := range variants {
			if got, err := Documents("f", []byte(variant)); (err == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
				t.Errorf("with %s: got %v, %v; want %v, %v", name, got, err, want, wantErr)
			}
		}
	})
}

func FuzzOneDocumentReadsAsKubernetesReadsIt(f *testing.F) {
	addFiles(f)
	f.Fuzz(func(t *testing.T, text string) {
		values, err := valuesIn(text)
		// The reference stops after one document, and does not know JSON's own escapes and limits.
		if err != nil || len(values) != 1 || strings.Contains(text, "---") || strings.Contains(text, "...") || strings.Contains(text, "\r") {
			t.Skip()
		}
		if _, err := jsonDocuments("f", Clean([]byte(text))); err == nil {
			t.Skip()
		}
		reference, err := yaml.YAMLToJSON(Clean([]byte(text)))
		if err != nil {
			t.Skip()
		}
		own, err := json.Marshal(values[0])
		var got, want any
		if err != nil || json.Unmarshal(own, &got) != nil || json.Unmarshal(reference, &want) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %s, %v; want %s", own, err, reference)
		}
	})
}

func FuzzJoinedFilesReadAsTheirParts(f *testing.F) {
	f.Add(files[0], files[1])
	f.Add(files[2], "\ufeff"+files[0])
	f.Fuzz(func(t *testing.T, first, second string) {
		// A comment in front keeps a part from being read as JSON.
		first, second = "#\n"+first+"\n", "#\n"+second
		one, firstErr := valuesIn(first)
		two, secondErr := valuesIn(second)
		got, err := valuesIn(first + "---\n" + second)
		if (err == nil) != (firstErr == nil && secondErr == nil) || err == nil && !reflect.DeepEqual(got, append(one, two...)) {
			t.Errorf("got %v, %v; the parts give %v, %v and %v, %v", got, err, one, firstErr, two, secondErr)
		}
	})
}

var placeOfError = regexp.MustCompile(`^f(?::(\d+))?: `)

func FuzzObjectsAreWholeOrTheErrorHasAPlace(f *testing.F) {
	addFiles(f)
	f.Fuzz(func(t *testing.T, text string) {
		data := []byte(text)
		objects, objectsErr := Objects("f", data)
		for _, object := range objects {
			encoded, err := object.DeepCopy().MarshalJSON()
			if err != nil || object.GetKind() == "" || object.GetAPIVersion() == "" {
				t.Fatalf("got %v, %v", object, err)
			}
			if again, err := Objects("f", encoded); err != nil || len(again) != 1 {
				t.Fatalf("%s reads as %v, %v", encoded, again, err)
			}
		}
		_, appsErr := ReadApps("f", data)
		_, setsErr := ReadSets("f", data)
		_, secretsErr := ReadSecrets("f", data)
		for _, err := range []error{objectsErr, appsErr, setsErr, secretsErr} {
			if err == nil {
				continue
			}
			place := placeOfError.FindStringSubmatch(err.Error())
			if place == nil {
				t.Fatalf("the error names no file: %v", err)
			}
			// YAML also ends a line at these.
			if clean := Clean(data); place[1] != "" && !bytes.ContainsAny(clean, "\r\u0085\u2028\u2029") {
				if line, _ := strconv.Atoi(place[1]); line < 1 || line > bytes.Count(clean, []byte("\n"))+1 {
					t.Fatalf("the file has no such line: %v", err)
				}
			}
		}
	})
}
