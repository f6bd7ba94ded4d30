package main

import (
	"bytes"
	"io"
	"runtime"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v2"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/json"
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
	// Writing YAML takes longer than generating, so it uses every core.
	documents := make([][]byte, len(objects))
	var group errgroup.Group
	for worker, workers := 0, runtime.GOMAXPROCS(0); worker < workers; worker++ {
		group.Go(func() (err error) {
			for i := worker; i < len(objects) && err == nil; i += workers {
				documents[i], err = manifestYAML(objects[i])
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	_, err := w.Write(bytes.Join(documents, nil))
	return err
}

func manifestYAML(object any) ([]byte, error) {
	data, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, err
	}
	data, err = yaml.Marshal(fields)
	return append([]byte("---\n"), data...), err
}
