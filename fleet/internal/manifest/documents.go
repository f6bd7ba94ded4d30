// Package manifest reads YAML and JSON the way Kubernetes tools do, with errors that name the file and line.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v2"
	"golang.org/x/text/encoding/unicode"
	kjson "sigs.k8s.io/json"
)

// MaxBytes bounds a file, both as written and with its YAML aliases expanded.
const MaxBytes = 64 << 20

// ErrTooLarge is the cause when a file is over MaxBytes, or consists almost wholly of aliases.
var ErrTooLarge = fmt.Errorf("too large with its YAML aliases expanded: the limit is %d MiB, and less if nearly all of it is aliases", MaxBytes>>20)

// Document is one YAML or JSON document of a file.
type Document struct {
	File string
	// Line is where the document's content starts, counted from 1.
	Line int
	// Value is the content as JSON would hold it. Whole numbers are int64.
	Value any

	source chunk
	// repeatsKey says that some mapping has a key twice, or overrides one that it merges.
	repeatsKey bool
}

// Errorf returns an error that starts with the document's file and line.
func (d Document) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", d.File, d.Line, fmt.Errorf(format, args...))
}

// Documents parses a file of YAML documents or JSON values, and leaves out the empty ones.
// The name of the file is used only in errors.
func Documents(file string, data []byte) ([]Document, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: %w", file, ErrTooLarge)
	}
	data = Clean(data)
	if err := refuseDamage(file, data); err != nil {
		return nil, err
	}
	if start := bytes.TrimSpace(data); len(start) == 0 || (start[0] != '{' && start[0] != '[') {
		return yamlDocuments(file, data)
	}
	docs, jsonErr := jsonDocuments(file, data)
	if jsonErr == nil {
		return docs, nil
	}
	// YAML's flow style starts as JSON does.
	docs, err := yamlDocuments(file, data)
	if err != nil && strings.HasSuffix(file, ".json") {
		return nil, jsonErr
	}
	return docs, err
}

// Clean returns text as UTF-8 with no byte order mark, and with LF in place of CRLF and CR.
func Clean(data []byte) []byte {
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		if text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data); err == nil {
			data = text
		}
	}
	data = bytes.TrimPrefix(data, byteOrderMark)
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return data
}

var byteOrderMark = []byte("\ufeff")

func jsonDocuments(file string, data []byte) ([]Document, error) {
	var docs []Document
	decoder := json.NewDecoder(bytes.NewReader(data))
	line, counted := 1, 0
	lineAt := func(offset int) int {
		offset = max(counted, min(offset, len(data)))
		line += bytes.Count(data[counted:offset], []byte("\n"))
		counted = offset
		return line
	}
	for {
		var raw json.RawMessage
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return docs, nil
		}
		if err != nil {
			offset := len(data)
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				offset = int(syntax.Offset)
			}
			return nil, fmt.Errorf("%s:%d: invalid JSON: %w", file, lineAt(offset-1), err)
		}
		doc := Document{File: file, Line: lineAt(int(decoder.InputOffset()) - len(raw))}
		doc.source = chunk{text: raw, line: doc.Line}
		repeats, err := kjson.UnmarshalStrict(raw, &doc.Value, kjson.DisallowDuplicateFields)
		if err != nil {
			return nil, doc.Errorf("invalid JSON: %w", err)
		}
		if doc.repeatsKey = len(repeats) > 0; doc.Value != nil {
			docs = append(docs, doc)
		}
	}
}

func yamlDocuments(file string, data []byte) ([]Document, error) {
	var docs []Document
	budget := expansion(MaxBytes)
	for _, c := range split(data) {
		doc := Document{File: file, Line: c.contentLine(), source: c}
		values, err := parseYAML(c.text, true)
		if _, doc.repeatsKey = errors.AsType[*yaml.TypeError](err); doc.repeatsKey {
			values, err = parseYAML(c.text, false)
		}
		if err != nil {
			return nil, doc.syntaxError(err)
		}
		for _, parsed := range values {
			if doc.Value, err = budget.convert(parsed); err != nil {
				return nil, doc.Errorf("%w", err)
			}
			if doc.Value != nil {
				docs = append(docs, doc)
			}
		}
	}
	return docs, nil
}

func parseYAML(text []byte, refuseRepeats bool) (values []any, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.SetStrict(refuseRepeats)
	for {
		var parsed any
		if err := decoder.Decode(&parsed); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		values = append(values, parsed)
	}
}
