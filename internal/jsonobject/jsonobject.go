// Package jsonobject decodes JSON into the maps of an unstructured object. It gives what apimachinery's
// decoder gives, and scans the text once where that scans it twice. Each comparison decodes every object of its app.
package jsonobject

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lenient has a decoder take what apimachinery's takes.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Decode reads one object. A whole number is an int64 if it fits, and any other a float64.
func Decode(text []byte) (map[string]any, error) {
	var decoded Object
	err := json.Unmarshal(text, &decoded, Lenient)
	return decoded, err
}

// Object is for an object inside other JSON.
type Object map[string]any

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (o *Object) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	decoded, err := value(d)
	fields, isObject := decoded.(map[string]any)
	if *o = fields; err == nil && !isObject && decoded != nil {
		return fmt.Errorf("a %T is no object", decoded)
	}
	return err
}

func value(d *jsontext.Decoder) (any, error) {
	if d.PeekKind() == '0' {
		return number(d)
	}
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return object(d)
	case '[':
		return list(d)
	case '"':
		return token.String(), nil
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, nil
}

func number(d *jsontext.Decoder) (any, error) {
	text, err := d.ReadValue()
	if err != nil {
		return nil, err
	}
	if !bytes.ContainsAny(text, ".eE") {
		if whole, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			return whole, nil
		}
	}
	return strconv.ParseFloat(string(text), 64)
}

func object(d *jsontext.Decoder) (map[string]any, error) {
	fields := map[string]any{}
	for {
		token, err := d.ReadToken()
		if err != nil || token.Kind() == '}' {
			return fields, err
		}
		// The token is void once the next is read.
		name := token.String()
		if fields[name], err = value(d); err != nil {
			return nil, err
		}
	}
}

func list(d *jsontext.Decoder) ([]any, error) {
	items := []any{}
	for d.PeekKind() != ']' {
		item, err := value(d)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := d.ReadToken()
	return items, err
}
