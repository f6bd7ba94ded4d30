package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Of a key that a mapping has twice, Kubernetes tools keep the last value. Many charts rely on that
// for labels, so a repeated key is refused only where a whole object or list would be lost.

// RefuseJoinedObjects fails if one mapping holds two objects, as it does when a "---" is forgotten.
func (d Document) RefuseJoinedObjects() error {
	mappings, err := d.mappingsWithRepeats()
	for _, mapping := range mappings {
		if holdsTwoObjects(mapping) {
			key := firstRepeat(mapping, func(key, _, _ *yaml.Node) bool {
				return slices.Contains([]string{"apiVersion", "kind", "metadata", "items"}, key.Value)
			})
			return d.atNode(key).Errorf(`a second %s starts another object here, which would replace the one above; `+
				`put a "---" line between them, or make it an item of its own`, key.Value)
		}
	}
	return err
}

// RefuseReplacedFields fails if the document, or an item of a list that it is, gives a key two different values.
func (d Document) RefuseReplacedFields() error {
	mappings, err := d.mappingsWithRepeats()
	for _, mapping := range mappings {
		if key := firstRepeat(mapping, func(_, earlier, later *yaml.Node) bool { return !sameNode(earlier, later) }); key != nil {
			return d.atNode(key).Errorf(`%.100q is given twice, and its first value would be lost; `+
				`join the two, or start a new item of the list with "- "`, key.Value)
		}
	}
	return err
}

// mappingsWithRepeats returns the mappings at the top of the document and of its lists. It parses
// the text again, and so returns none for a document that repeats no key.
func (d Document) mappingsWithRepeats() ([]*yaml.Node, error) {
	if !d.repeatsKey {
		return nil, nil
	}
	var root yaml.Node
	if yaml.Unmarshal(d.source.text, &root) != nil {
		return nil, d.Errorf("a mapping has the same key twice")
	}
	var mappings []*yaml.Node
	for queue := []*yaml.Node{&root}; len(queue) > 0; queue = queue[1:] {
		if node := queue[0]; node.Kind != yaml.MappingNode {
			queue = append(queue, node.Content...)
		} else if mappings = append(mappings, node); isListNode(node) {
			queue = append(queue, valuesOf(node, "items")...)
		}
	}
	return mappings, nil
}

func (d Document) atNode(node *yaml.Node) Document {
	d.Line = d.source.line + node.Line - 1
	return d
}

func holdsTwoObjects(mapping *yaml.Node) bool {
	var names []*yaml.Node
	for _, metadata := range valuesOf(mapping, "metadata") {
		if named := slices.Concat(valuesOf(metadata, "name"), valuesOf(metadata, "generateName")); len(named) > 0 {
			names = append(names, named[0])
		}
	}
	kinds := valuesOf(mapping, "kind")
	return differ(kinds) || differ(names) || (len(kinds) > 1 && len(names) > 1) || (isListNode(mapping) && len(valuesOf(mapping, "items")) > 1)
}

func isListNode(mapping *yaml.Node) bool {
	return slices.ContainsFunc(valuesOf(mapping, "kind"), func(kind *yaml.Node) bool { return strings.HasSuffix(kind.Value, "List") })
}

func valuesOf(mapping *yaml.Node, key string) (values []*yaml.Node) {
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			values = append(values, mapping.Content[i+1])
		}
	}
	return values
}

// firstRepeat returns the first key that the mapping has had before and that counts, or nil.
func firstRepeat(mapping *yaml.Node, counts func(key, earlier, later *yaml.Node) bool) *yaml.Node {
	seen := map[string]*yaml.Node{}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if earlier := seen[key.Value]; earlier != nil && key.Value != "<<" && counts(key, earlier, value) {
			return key
		}
		seen[key.Value] = value
	}
	return nil
}

func differ(nodes []*yaml.Node) bool {
	return slices.ContainsFunc(nodes, func(node *yaml.Node) bool { return !sameNode(node, nodes[0]) })
}

func sameNode(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameNode)
}
