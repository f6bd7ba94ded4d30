package chartrepo

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Release is one version of a chart in an index.
type Release struct {
	Version string   `yaml:"version" json:"version"`
	Digest  string   `yaml:"digest" json:"digest"`
	URLs    []string `yaml:"urls" json:"urls"`
	Removed bool     `yaml:"removed" json:"removed"`
}

type charts = map[string][]Release

var errNotIndex = errors.New("index.yaml is not the index of a Helm repository")

func parseIndex(text []byte) (charts, error) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if entries, ok := parseByChart(text); ok {
		return entries, nil
	}
	var index struct {
		APIVersion string `yaml:"apiVersion" json:"apiVersion"`
		Entries    charts `yaml:"entries" json:"entries"`
	}
	unmarshal := yaml.Unmarshal
	if json.Valid(text) {
		unmarshal = json.Unmarshal
	}
	if err := unmarshal(text, &index); err != nil {
		return nil, fmt.Errorf("%w: %.200s", errNotIndex, err.Error())
	}
	if index.APIVersion == "" {
		return nil, fmt.Errorf("%w: it has no apiVersion", errNotIndex)
	}
	return index.Entries, nil
}

// parseByChart parses an index in Helm's own layout one chart at a time, because the parser needs
// many times the size of its input. It gives up on any other layout.
func parseByChart(text []byte) (charts, bool) {
	head, rest, ok := bytes.Cut(text, []byte("\nentries:\n"))
	if !ok {
		return nil, false
	}
	all, start, end := charts{}, 0, 0
	parse := func() bool {
		var one charts
		err := yaml.Unmarshal(rest[start:end], &one)
		before := len(all)
		maps.Copy(all, one)
		start = end
		return err == nil && len(all) == before+len(one)
	}
	for line := range bytes.Lines(rest) {
		content := bytes.TrimLeft(line, " ")
		if indent := len(line) - len(content); len(bytes.TrimSpace(content)) > 0 && content[0] != '#' {
			if indent == 0 {
				// Anything but the keys that Helm writes next may be part of a quoted text.
				if !bytes.HasPrefix(line, []byte("generated:")) && !bytes.HasPrefix(line, []byte("serverInfo:")) {
					return nil, false
				}
				break
			}
			if indent == 2 && content[0] != '-' && !parse() {
				return nil, false
			}
		}
		end += len(line)
	}
	return all, parse() && surroundEntries(head, rest[end:])
}

// surroundEntries reports whether what stood between two parts of an index was its entries, and not
// a part of a quoted text or of a second document.
func surroundEntries(head, tail []byte) bool {
	var index struct{ Entries struct{ Here bool } }
	return yaml.Unmarshal(slices.Concat(head, []byte("\nentries: {here: true}\n"), tail), &index) == nil && index.Entries.Here
}
