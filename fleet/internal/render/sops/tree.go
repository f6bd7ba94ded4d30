package sops

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

const (
	sealedPrefix = "ENC[AES256_GCM,"
	maskedText   = "encrypted"
)

var sealed = regexp.MustCompile(`^ENC\[AES256_GCM,data:([^,]*),iv:([^,]+),tag:([^,]+),type:(\w+)\]$`)

// decrypter walks a file in the order written, which is the order of its MAC. Each of its methods
// returns a value and the masked form of it. A path is the keys that lead to a value, each followed
// by a colon; it is authenticated with the value.
type decrypter struct {
	key           []byte
	mac           hash.Hash
	onlyEncrypted bool
	secrets       []string
}

func (d *decrypter) value(node *yaml.Node, path string) (value, masked any, err error) {
	switch node.Kind {
	case yaml.MappingNode:
		return d.mapping(node, path)
	case yaml.SequenceNode:
		return d.sequence(node, path)
	case yaml.ScalarNode:
		if sealed.MatchString(node.Value) {
			return d.encrypted(node, path)
		}
		value, err = d.plain(node)
		return value, value, err
	}
	return nil, nil, fmt.Errorf("line %d has an alias, which SOPS does not write", node.Line)
}

func (d *decrypter) mapping(node *yaml.Node, path string) (values, masked map[string]any, err error) {
	values, masked = map[string]any{}, map[string]any{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key := node.Content[i].Value
		if path == "" && key == metadataKey {
			continue
		}
		value, mask, err := d.value(node.Content[i+1], path+key+":")
		switch {
		case err != nil:
			return nil, nil, err
		case node.Content[i].ShortTag() != "!!merge":
			values[key], masked[key] = value, mask
		case !mergeKeys(values, value) || !mergeKeys(masked, mask):
			return nil, nil, fmt.Errorf("the merge key on line %d needs a mapping, or a list of them", node.Content[i].Line)
		}
	}
	return values, masked, nil
}

// mergeKeys follows a "<<", which SOPS keeps as a key. As in Helm's YAML reader, the first mapping of
// a list wins, and merged keys replace those that stand above the "<<".
func mergeKeys(into map[string]any, merged any) (ok bool) {
	list, isList := merged.([]any)
	if !isList {
		list = []any{merged}
	}
	for _, item := range slices.Backward(list) {
		mapping, ok := item.(map[string]any)
		if !ok {
			return false
		}
		maps.Copy(into, mapping)
	}
	return true
}

func (d *decrypter) sequence(node *yaml.Node, path string) (values, masked []any, err error) {
	values, masked = []any{}, []any{}
	for _, item := range node.Content {
		// SOPS writes a comment inside a list as an item.
		if strings.HasPrefix(item.Value, sealedPrefix) && strings.HasSuffix(item.Value, ",type:comment]") {
			continue
		}
		value, mask, err := d.value(item, path)
		if err != nil {
			return nil, nil, err
		}
		values, masked = append(values, value), append(masked, mask)
	}
	return values, masked, nil
}

func (d *decrypter) encrypted(node *yaml.Node, path string) (value, masked any, err error) {
	text, kind, err := unseal(node.Value, d.key, path)
	if err != nil {
		return nil, nil, fmt.Errorf("the value on line %d was changed or moved without SOPS", node.Line)
	}
	d.mac.Write([]byte(text))
	if kind == "bool" {
		truth := strings.EqualFold(text, "true")
		return truth, truth, nil
	}
	d.secrets = append(d.secrets, text)
	if kind == "int" || kind == "float" {
		number, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return nil, nil, fmt.Errorf("the value on line %d is not a number", node.Line)
		}
		return number, 1.0, nil
	}
	return text, maskedText, nil
}

func (d *decrypter) plain(node *yaml.Node) (any, error) {
	var value any
	if node.Decode(&value) != nil {
		return nil, fmt.Errorf("line %d is not valid YAML", node.Line)
	}
	text := node.Value
	switch v := value.(type) {
	case nil:
		return nil, nil
	case int:
		text, value = strconv.Itoa(v), float64(v)
	case float64:
		text = strconv.FormatFloat(v, 'f', -1, 64)
	case bool:
		text = map[bool]string{true: "True", false: "False"}[v]
	case time.Time:
		text, value = v.Format(time.RFC3339Nano), node.Value
	}
	if !d.onlyEncrypted {
		d.mac.Write([]byte(text))
	}
	return value, nil
}

func unseal(value string, key []byte, authenticated string) (text, kind string, err error) {
	match := sealed.FindStringSubmatch(value)
	if match == nil {
		return "", "", errors.New("malformed")
	}
	var parts [3][]byte
	for i := range parts {
		if parts[i], err = base64.StdEncoding.DecodeString(match[i+1]); err != nil {
			return "", "", err
		}
	}
	data, nonce, tag := parts[0], parts[1], parts[2]
	block, err := aes.NewCipher(key)
	if err != nil {
		return "", "", err
	}
	gcm, err := cipher.NewGCMWithNonceSize(block, len(nonce))
	if err != nil {
		return "", "", err
	}
	opened, err := gcm.Open(nil, nonce, append(data, tag...), []byte(authenticated))
	return string(opened), match[4], err
}
