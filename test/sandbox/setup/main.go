// Command setup finds, installs or builds the sandbox's servers, and prints where they are.
package main

import (
	"context"
	"fmt"
	"os"

	"flotilla.dev/flotilla/test/sandbox/programs"
)

func main() {
	for _, program := range []programs.Program{programs.Etcd, programs.APIServer, programs.ControllerManager, programs.Prometheus} {
		path, err := program.Path(context.Background())
		if err != nil {
			fmt.Fprintln(os.Stderr, "sandbox:", err)
			os.Exit(1)
		}
		fmt.Println(path)
	}
}
