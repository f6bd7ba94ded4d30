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
				documents[i], err = toYAML(objects[i])
				documents[i] = append([]byte("---\n"), documents[i]...)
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

// toYAML follows a value's JSON form. sigs.k8s.io/yaml does too, but reads that JSON with a parser of YAML, which doubles the time.
func toYAML(value any) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var plain any
	if err := json.Unmarshal(data, &plain); err != nil {
		return nil, err
	}
	return yaml.Marshal(plain)
}
