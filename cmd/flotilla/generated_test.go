package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet"
)

var regenerate = flag.Bool("regenerate", false, "write the generated files, as make generate does")

func TestGeneratedFilesAreCurrent(t *testing.T) {
	// Overlays of config/base have claims, which a StatefulSet cannot drop. config/default is for new installs.
	base := fleet.Installation{Namespace: "flotilla", Settings: []string{"image=flotilla", "storage.size=10Gi"}, SkipCRDs: true}
	var manifests strings.Builder
	manifests.WriteString("# make generate renders this from config/helm.\n")
	if err := printInstallation(&manifests, "yaml", base); err != nil {
		t.Fatal(err)
	}
	base.SkipCRDs = false
	for file, want := range map[string]string{
		"config/base/flotilla.yaml": manifests.String(),
		"docs/reference/cli.md":     cliReference(),
		"docs/reference/api.md":     apiReference(t, base),
	} {
		if *regenerate {
			if err := os.WriteFile("../../"+file, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, _ := os.ReadFile("../../" + file)
		if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(string(got), "\n")); diff != "" {
			t.Errorf("%s is not current; run make generate:\n%s", file, diff)
		}
	}
}

var cell = strings.NewReplacer("|", `\|`, "\n", " ", "<", "&lt;").Replace

func cliReference() string {
	var page strings.Builder
	page.WriteString("# Commands\n\n`make generate` writes this page from the program. The exit status is 0 on success and 1 on an error, unless a command\n" +
		"says otherwise. Every command that reads the hub takes kubectl's `--kubeconfig`, `--context` and `--namespace` (`-n`).\n" +
		"`flotilla completion bash|zsh|fish|powershell` prints a completion script.\n")
	var walk func(*cobra.Command)
	walk = func(cmd *cobra.Command) {
		if !cmd.HasSubCommands() && !cmd.Hidden {
			text := cmd.Long
			if text == "" {
				text = cmd.Short + "."
			}
			fmt.Fprintf(&page, "\n## %s\n\n    %s\n\n%s\n", cmd.CommandPath(), cmd.UseLine(), text)
			fmt.Fprintf(&page, "\n```sh\n%s\n```\n", strings.TrimSpace(strings.ReplaceAll(cmd.Example, "\n  ", "\n")))
			header := "\n| flag | meaning |\n|---|---|\n"
			row := func(f *pflag.Flag) {
				if slices.Contains([]string{"kubeconfig", "context", "namespace"}, f.Name) || f.Hidden {
					return
				}
				name, usage := "`--"+f.Name+"`", f.Usage
				if f.Shorthand != "" {
					name += ", `-" + f.Shorthand + "`"
				}
				// The default ID is the machine's name.
				if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, f.DefValue) && f.Name != "id" {
					usage += " (default " + f.DefValue + ")"
				}
				fmt.Fprintf(&page, "%s| %s | %s |\n", header, name, cell(usage))
				header = ""
			}
			cmd.LocalFlags().VisitAll(row)
			cmd.InheritedFlags().VisitAll(row)
		}
		for _, child := range cmd.Commands() {
			walk(child)
		}
	}
	walk(newRootCommand())
	return page.String()
}

func apiReference(t *testing.T, installation fleet.Installation) string {
	objects, err := installation.Objects()
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	page.WriteString("# API\n\n`make generate` writes this page from the types of `flotilla.dev/v1alpha1`. `kubectl explain` shows the same, but does not\n" +
		"go into the large parts of a FleetApp's status, such as `history` and `operationState`: the CRD has no schema for those.\n")
	// A shape that recurs, such as an app's spec in a set's template, is listed where it first stands.
	first := map[string]string{}
	var walk func(kind, path string, schema apiextensionsv1.JSONSchemaProps)
	walk = func(kind, path string, schema apiextensionsv1.JSONSchemaProps) {
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			field, at := schema.Properties[name], strings.TrimPrefix(path+"."+name, ".")
			if path == "" && slices.Contains([]string{"apiVersion", "kind", "metadata"}, name) {
				continue
			}
			if field.Description == "" {
				t.Errorf("%s's %s has no description, so kubectl explain says nothing of it", kind, at)
			}
			inner, typeName, meaning := field, field.Type, field.Description
			if field.Items != nil && field.Items.Schema != nil {
				inner, typeName = *field.Items.Schema, "list"
			}
			if slices.Contains(schema.Required, name) {
				typeName += ", required"
			}
			if len(inner.Enum) > 0 {
				var values []string
				for _, value := range inner.Enum {
					values = append(values, "`"+strings.Trim(string(value.Raw), `"`)+"`")
				}
				meaning += " One of " + strings.Join(values, ", ") + "."
			}
			shape := strings.Join(slices.Sorted(maps.Keys(inner.Properties)), " ")
			earlier, seen := first[shape]
			if seen = seen && len(inner.Properties) > 3; seen {
				meaning += " Its fields are those of " + earlier + "."
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", at, strings.TrimPrefix(typeName, ", "), cell(strings.TrimSpace(meaning)))
			if !seen && name != "conditions" && !strings.HasSuffix(strings.ToLower(name), "selector") {
				first[shape] = kind + "'s `" + at + "`"
				walk(kind, at, inner)
			}
		}
	}
	for _, object := range objects {
		if object.GetKind() != "CustomResourceDefinition" {
			continue
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd); err != nil {
			t.Fatal(err)
		}
		schema := crd.Spec.Versions[0].Schema.OpenAPIV3Schema
		if crd.Spec.Names.Kind == "FleetApp" {
			status, whole := schema.Properties["status"], schemaOf(reflect.TypeFor[v1alpha1.FleetAppStatus](), fieldComments(t))
			for name, field := range status.Properties {
				if field.XPreserveUnknownFields != nil {
					status.Properties[name] = whole.Properties[name]
				}
			}
		}
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n| field | type | meaning |\n|---|---|---|\n", crd.Spec.Names.Kind, schema.Description)
		walk(crd.Spec.Names.Kind, "", *schema)
	}
	return page.String()
}

// schemaOf describes a Go type as far as the page needs it. It is for the fields that have no schema in their CRD.
func schemaOf(t reflect.Type, comments map[string]string) (schema apiextensionsv1.JSONSchemaProps) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return schemaOf(t.Elem(), comments)
	case kind == reflect.Slice:
		schema.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(schemaOf(t.Elem(), comments))}
	case kind == reflect.String, t == reflect.TypeFor[metav1.Time](), t == reflect.TypeFor[metav1.MicroTime]():
		schema.Type = "string"
	case kind == reflect.Bool:
		schema.Type = "boolean"
	case kind == reflect.Int32, kind == reflect.Int64:
		schema.Type = "integer"
	case kind == reflect.Struct:
		schema.Type, schema.Properties = "object", map[string]apiextensionsv1.JSONSchemaProps{}
		for f := range t.Fields() {
			name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
			field, comment := schemaOf(f.Type, comments), comments[t.Name()+"."+f.Name]
			if options == "inline" {
				maps.Copy(schema.Properties, field.Properties)
				schema.Required = append(schema.Required, field.Required...)
				continue
			}
			field.Description, _, _ = strings.Cut(comment, "\n+")
			if schema.Properties[name] = field; options == "" && !strings.Contains(comment, "\n+optional") {
				schema.Required = append(schema.Required, name)
			}
		}
	}
	return schema
}

// fieldComments returns those of the API's types, by "Type.Field".
func fieldComments(t *testing.T) map[string]string {
	comments := map[string]string{}
	files, _ := filepath.Glob("../../api/v1alpha1/*.go")
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		var owner string
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				owner = spec.Name.Name
			} else if field, ok := node.(*ast.Field); ok && field.Doc != nil && len(field.Names) > 0 {
				comments[owner+"."+field.Names[0].Name] = strings.TrimSpace(field.Doc.Text())
			}
		}
	}
	return comments
}
