package build

import (
	"bytes"
	"fmt"
	"reflect"

	"go.yaml.in/yaml/v3"

	"flotilla.dev/flotilla/fleet/internal/manifest"
)

// checkDuplicateKeys refuses a file of values in which a key is written twice with different values,
// since the first would be dropped. It takes a file that manifest.Documents has accepted.
func checkDuplicateKeys(file string, text []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(manifest.Clean(text)))
	for {
		var doc yaml.Node
		if decoder.Decode(&doc) != nil {
			return nil
		}
		if first, second := duplicateKey(&doc); first != nil {
			return fmt.Errorf("%s:%d: the key %q is also on line %d, whose value would be dropped: merge the two", file, second.Line, second.Value, first.Line)
		}
	}
}

func duplicateKey(node *yaml.Node) (first, second *yaml.Node) {
	seen := map[string]int{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Tag != "!!merge" {
			if j, twice := seen[child.Value]; twice && !sameValue(node.Content[j+1], node.Content[i+1]) {
				return node.Content[j], child
			}
			seen[child.Value] = i
		}
		if first, second = duplicateKey(child); first != nil {
			return first, second
		}
	}
	return nil, nil
}

func sameValue(a, b *yaml.Node) bool {
	var x, y any
	return a.Decode(&x) == nil && b.Decode(&y) == nil && reflect.DeepEqual(x, y)
}
