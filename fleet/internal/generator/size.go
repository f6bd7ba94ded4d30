package generator

import "fmt"

const (
	// maxParamBytes bounds the memory of the parameters that a set's generators make.
	maxParamBytes = 256 << 20
	// entryBytes is what a parameter counts for, besides its text.
	entryBytes = 48
)

// reserve counts memory for parameters before it is taken.
func (p *evaluation) reserve(bytes int) error {
	if p.paramBytes += bytes; p.paramBytes > maxParamBytes {
		return fmt.Errorf("the set's generators make more than the limit of %d MiB of parameters; narrow them with selectors, or split the set", maxParamBytes>>20)
	}
	return nil
}

// shapeAll is shape for parameters that were read, which YAML's aliases and long keys can make huge.
func (p *evaluation) shapeAll(rows []params) ([]params, error) {
	for i, row := range rows {
		if err := p.reserve(flatSize(row, 0)); err != nil {
			return nil, err
		}
		rows[i] = p.shape(row)
	}
	return rows, nil
}

// flatSize estimates the memory of a JSON value once each leaf has its whole dotted key.
func flatSize(value any, keyLength int) (size int) {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			size += flatSize(item, keyLength+len(key)+1)
		}
	case []any:
		for _, item := range value {
			size += flatSize(item, keyLength+1)
		}
	case string:
		size = keyLength + len(value)
	default:
		size = keyLength
	}
	return size + entryBytes
}

// overlaySize estimates the memory that overlay takes. Its result shares all that only one side has.
func overlaySize(base, top map[string]any) int {
	size := entryBytes * (len(base) + len(top))
	for key, value := range top {
		if below, isObject := asObject(base[key]); isObject {
			if above, isObject := asObject(value); isObject {
				size += overlaySize(below, above)
			}
		}
	}
	return size
}
