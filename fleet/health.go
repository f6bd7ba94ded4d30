package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/healthrules"
	"flotilla.dev/flotilla/fleet/internal/manifest"
)

// ObjectHealth is the health of one object of a file.
type ObjectHealth struct {
	Kind    string              `json:"kind"`
	Name    string              `json:"name"`
	Status  v1alpha1.HealthCode `json:"status"`
	Message string              `json:"message"`
}

// HealthRulesInFile reads a file of CEL rules, a Lua script, or the manifest of a ConfigMap of rules or of argocd-cm.
func HealthRulesInFile(file ManifestFile) ([]clusters.HealthRuleSource, error) {
	return healthrules.InFile(file.Name, file.Data)
}

// HealthRulesInDirectory reads a directory in the layout of Argo CD's resource_customizations.
func HealthRulesInDirectory(dir string) (clusters.HealthRuleSource, error) {
	data, err := clusters.ReadHealthScripts(os.DirFS(dir))
	if err != nil {
		return clusters.HealthRuleSource{}, fmt.Errorf("read the directory %s: %w", dir, err)
	}
	return clusters.HealthRuleSource{Origin: dir, Data: data}, nil
}

// PackHealthRules returns the ConfigMap that gives the controller a directory's Lua checks.
func PackHealthRules(dir string) (*unstructured.Unstructured, error) {
	source, err := HealthRulesInDirectory(dir)
	if err != nil {
		return nil, err
	}
	if _, err := clusters.ParseHealthRules(source); err != nil {
		return nil, err
	}
	data, size := map[string]any{}, 0
	for key, script := range source.Data {
		data[key], size = script, size+len(script)
	}
	if size > 1<<20 {
		return nil, fmt.Errorf("the scripts in %s take %d KiB, and a ConfigMap holds 1 MiB: pack a part of them at a time, and give each ConfigMap another ending", dir, size>>10)
	}
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": clusters.HealthRulesConfigMap + "-lua"}, "data": data,
	}}, nil
}

// JudgeHealth gives the health of each object in the files, in their order. It needs no cluster.
func JudgeHealth(files []ManifestFile, rules clusters.HealthRules) ([]ObjectHealth, error) {
	var all []ObjectHealth
	for _, file := range manifest.OnlyManifests(files) {
		objects, err := manifest.Objects(file.Name, file.Data)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			state := rules.Judge(object)
			all = append(all, ObjectHealth{object.GetKind(), cmp.Or(object.GetName(), object.GetGenerateName()), state.Status, state.Message})
		}
	}
	if len(all) == 0 {
		return nil, errors.New("found no Kubernetes object to judge")
	}
	return all, nil
}
