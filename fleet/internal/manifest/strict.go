package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v2"
	kjson "sigs.k8s.io/json"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Decode fills a struct from the document. Unknown, repeated and unsupported fields are refused by name.
func (d Document) Decode(into any) error {
	if err := d.refuseRepeatedKeys(); err != nil {
		return err
	}
	return d.decode(d.Value, "", into)
}

func (d Document) decode(value any, path string, into any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return d.Errorf("%w", err)
	}
	problems, err := kjson.UnmarshalStrict(data, into)
	if err != nil {
		return d.decodeError(path, err)
	}
	// This comes first, because whatever stands inside an unsupported field is unknown too.
	if field, found := unsupportedField(reflect.ValueOf(into), path); found {
		return d.At(field).Errorf("field %s is not supported", field)
	}
	for i, problem := range problems {
		if unknown, ok := errors.AsType[kjson.FieldError](problem); ok {
			field := join(path, unknown.FieldPath())
			problems[i] = d.At(field).Errorf("field %s is unknown or not supported", field)
		}
	}
	return errors.Join(problems...)
}

func (d Document) decodeError(path string, err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return d.Errorf("%w", err)
	}
	field := join(path, mismatch.Field)
	found, _, _ := strings.Cut(mismatch.Value, " ")
	want := "a number"
	switch mismatch.Type.Kind() {
	case reflect.String:
		return d.At(field).Errorf("field %s: want a string, found a YAML %s; quote it", field, found)
	case reflect.Bool:
		want = "true or false"
	case reflect.Slice:
		want = "a list"
	case reflect.Map, reflect.Struct:
		want = "a mapping"
	}
	return d.At(field).Errorf("field %s: want %s, found a YAML %s", field, want, found)
}

func (d Document) refuseRepeatedKeys() error {
	// Strict parsing also takes a key that overrides a merged one for a repeat.
	if !d.repeatsKey || strings.Contains(string(d.source.text), "<<:") {
		return nil
	}
	var parsed any
	if repeated, ok := errors.AsType[*yaml.TypeError](yaml.UnmarshalStrict(d.source.text, &parsed)); ok {
		return d.syntaxError(repeated)
	}
	return nil
}

// unsupportedField finds a field that the API declares only in order to refuse it.
func unsupportedField(v reflect.Value, path string) (string, bool) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			return unsupportedField(v.Elem(), path)
		}
	case reflect.Slice:
		for i := 0; v.Type().Elem().Kind() == reflect.Struct && i < v.Len(); i++ {
			if field, found := unsupportedField(v.Index(i), fmt.Sprintf("%s[%d]", path, i)); found {
				return field, true
			}
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[v1alpha1.Unsupported]() {
			return path, true
		}
		for member, value := range v.Fields() {
			if !member.IsExported() {
				continue
			}
			name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
			if field, found := unsupportedField(value, join(path, name)); found {
				return field, true
			}
		}
	}
	return "", false
}
