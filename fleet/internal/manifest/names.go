package manifest

import (
	"path"
	"strings"
)

// extensions holds the extension that is meant by each that people type.
var extensions = map[string]string{
	".yaml": ".yaml", ".ymal": ".yaml", ".yalm": ".yaml", ".yam": ".yaml", ".yamll": ".yaml", ".ayml": ".yaml",
	".yml": ".yml", ".json": ".json", ".jsn": ".json", ".josn": ".json", ".jsonnet": ".jsonnet",
}

// IntendedName returns a file's name with the extension that its author meant, such as a.yaml for
// a.YAML, a.ymal or a.yaml.txt. It is empty if the file is not meant as YAML, JSON or Jsonnet.
func IntendedName(name string) string {
	name = strings.TrimRight(name, ". \t\r")
	// Notepad adds this.
	if extension := path.Ext(name); strings.EqualFold(extension, ".txt") {
		name = strings.TrimSuffix(name, extension)
	}
	typed := path.Ext(name)
	if meant, known := extensions[strings.ToLower(typed)]; known {
		return strings.TrimSuffix(name, typed) + meant
	}
	return ""
}
