package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet"
)

func newHealthCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "health -f FILE",
		Short: "Judge the health of the objects in a file, with no cluster",
		Long: `Judge each object by your rules, the built-in kinds, the shipped rules and operators' conventions, as
the controller does. A custom resource with neither a status nor a rule is taken to wait for its first status.
The exit status is 0 whatever the health, and 1 if a file cannot be read or a rule does not compile.`,
		Example: `  kubectl get kafka -o yaml | flotilla health -f -
  flotilla health -f database.yaml --rules our-rules.yaml -o json
  flotilla health -f database.yaml --rules argo-cd/resource_customizations`,
		Args: cobra.NoArgs,
	}
	paths, format := addFileFlag(cmd, "the objects, with their statuses"), addOutputFlag(cmd)
	rulePaths := cmd.Flags().StringArray("rules", nil,
		"a file of rules, a Lua script, the manifest of flotilla-health-rules or argocd-cm, or a directory of GROUP/KIND/health.lua; repeat for more")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(*paths) == 0 {
			return errors.New("name the objects with -f FILE, or -f - for standard input")
		}
		reader := newFileReader(cmd)
		files := reader.read(*paths)
		sources, err := readHealthRules(reader, *rulePaths)
		if err != nil {
			return err
		}
		rules, faults := clusters.ParseHealthRules(sources...)
		objects, err := fleet.JudgeHealth(files, rules)
		if err != nil {
			return err
		}
		rows := [][]string{{"KIND", "NAME", "STATUS", "MESSAGE"}}
		for _, o := range objects {
			rows = append(rows, []string{o.Kind, o.Name, string(o.Status), o.Message})
		}
		out := cmd.OutOrStdout()
		return errors.Join(format.print(out, objects, func() error { return printTable(out, rows) }), faults)
	}
	cmd.AddCommand(newHealthPackCommand())
	return cmd
}

func readHealthRules(reader *fileReader, paths []string) (sources []clusters.HealthRuleSource, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			source, err := fleet.HealthRulesInDirectory(path)
			if err != nil {
				return nil, err
			}
			sources = append(sources, source)
			continue
		}
		files := reader.read([]string{path})
		if reader.err != nil {
			break
		}
		more, err := fleet.HealthRulesInFile(files[0])
		if err != nil {
			return nil, err
		}
		sources = append(sources, more...)
	}
	return sources, reader.err
}

func newHealthPackCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pack DIRECTORY",
		Short: "Print the ConfigMap that gives the controller a directory of Lua checks",
		Long: `Read each GROUP/KIND/health.lua of a directory in the layout of Argo CD's resource_customizations.
Apply the output in the controller's namespace; it takes effect at once. A large one needs --server-side.`,
		Example: `  flotilla health pack argo-cd/resource_customizations | kubectl apply --server-side -n flotilla -f -`,
		Args:    cobra.ExactArgs(1),
	}
	format := addManifestOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		configMap, err := fleet.PackHealthRules(args[0])
		if err != nil {
			return err
		}
		return printManifests(cmd.OutOrStdout(), *format, []*unstructured.Unstructured{configMap})
	}
	return cmd
}
