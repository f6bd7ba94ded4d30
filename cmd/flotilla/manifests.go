package main

import (
	"io"

	"github.com/spf13/cobra"
)

// addManifestOutputFlag adds -o to a command that prints objects.
func addManifestOutputFlag(cmd *cobra.Command) *outputFormat {
	format := addOutputFlag(cmd)
	cmd.Flag("output").Usage = "yaml, the default, or json for one List"
	return format
}

// objectList is how kubectl takes several objects as JSON.
type objectList[T any] struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Items      []T    `json:"items"`
}

// printManifests writes objects as YAML documents or as a JSON List: all of them, or none.
func printManifests[T any](w io.Writer, format outputFormat, objects []T) error {
	if format == "json" {
		return format.print(w, objectList[T]{"v1", "List", append([]T{}, objects...)}, nil)
	}
	var documents []byte
	for _, object := range objects {
		document, err := toYAML(object)
		if err != nil {
			return err
		}
		documents = append(append(documents, "---\n"...), document...)
	}
	_, err := w.Write(documents)
	return err
}
