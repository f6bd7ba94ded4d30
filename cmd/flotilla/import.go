package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"flotilla.dev/flotilla/fleet"
)

// exitLeftOut says that an import printed manifests, but not for everything.
const exitLeftOut exitCode = 2

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "import", Short: "Turn another tool's manifests into flotilla's"}
	cmd.AddCommand(newImportArgoCDCommand())
	return cmd
}

func newImportArgoCDCommand() *cobra.Command {
	var options fleet.ImportOptions
	cmd := &cobra.Command{
		Use:   "argocd [-f PATH]...",
		Short: "Print flotilla's manifests for Argo CD's objects, and report what does not carry over",
		Long: `Read ApplicationSets, Applications, AppProjects and their Secrets from files or, without -f, from
Argo CD's namespace in a cluster. Print flotilla's manifests on standard output, and on standard
error what does not carry over. Nothing is changed in any cluster.

The manifests hold credentials unless you pass --skip-secrets.
The exit status is 0 if every object was converted, 2 if some were left out, and 1 on an error.`,
		Example: `  flotilla import argocd -n argocd --to-namespace flotilla > fleet.yaml
  flotilla import argocd -f gitops/ --skip-secrets > fleet.yaml`,
		Args: cobra.NoArgs,
	}
	kube := addHubFlags(cmd)
	cmd.Flag("context").Usage = "the context of Argo CD's cluster (default the current one)"
	cmd.Flag("namespace").Usage = "Argo CD's namespace (default argocd)"
	paths, format := addFileFlag(cmd, "Argo CD's objects"), addManifestOutputFlag(cmd)
	cmd.Flags().StringVar(&options.ToNamespace, "to-namespace", "", "flotilla's namespace, for the manifests (default none, which leaves it to kubectl)")
	cmd.Flags().BoolVar(&options.SkipSecrets, "skip-secrets", false, "print no Secrets, and list those to copy")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		options.Namespace = cmp.Or(kube.namespace, "argocd")
		if len(*paths) == 0 {
			options.Config, _, err = kube.config()
		} else {
			options.Files, err = readFiles(cmd, *paths)
		}
		if err != nil {
			return err
		}
		progress := startProgress(cmd, "reading Argo CD's objects")
		imported, err := fleet.ImportArgoCD(cmd.Context(), options)
		if progress.stop(); err != nil {
			return err
		}
		if err := errors.Join(printManifests(cmd.OutOrStdout(), *format, imported.Objects), printImportReport(cmd.ErrOrStderr(), imported)); err != nil {
			return err
		}
		if slices.ContainsFunc(imported.Findings, func(f fleet.ImportFinding) bool { return f.LeftOut }) {
			return exitLeftOut
		}
		return nil
	}
	return cmd
}

func printImportReport(w io.Writer, imported fleet.Imported) error {
	counts := map[string]int{}
	for _, object := range imported.Objects {
		counts[object.GetKind()]++
	}
	var report strings.Builder
	report.WriteString("Converted:\n")
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&report, "  %5d %s\n", counts[kind], kind)
	}
	if len(counts) == 0 {
		report.WriteString("  nothing\n")
	}
	for i, f := range imported.Findings {
		switch {
		case i > 0 && f.LeftOut == imported.Findings[i-1].LeftOut:
		case f.LeftOut:
			report.WriteString("\nLeft out:\n")
		default:
			report.WriteString("\nNeeds your attention:\n")
		}
		fmt.Fprintf(&report, "  %s: %s\n    -> %s\n", plain(f.Object), plain(f.Problem), plain(f.Advice))
	}
	_, err := io.WriteString(w, report.String())
	return err
}
