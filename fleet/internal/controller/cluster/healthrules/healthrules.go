// Package healthrules finds users' health rules on the hub and in files.
package healthrules

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/clusters"
	"flotilla.dev/flotilla/fleet/internal/manifest"
)

// OnHub returns the rules of the controller's namespace, in the order in which they apply.
func OnHub(ctx context.Context, hub client.Reader, namespace string) (sources []clusters.HealthRuleSource, err error) {
	var list corev1.ConfigMapList
	if err := hub.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("list the ConfigMaps of namespace %s for health rules: %w", namespace, err)
	}
	slices.SortFunc(list.Items, func(a, b corev1.ConfigMap) int { return strings.Compare(a.Name, b.Name) })
	for _, configMap := range list.Items {
		if clusters.HoldsHealthRules(configMap.Name) {
			sources = append(sources, clusters.HealthRuleSource{Origin: "the ConfigMap " + configMap.Name, Data: configMap.Data})
		}
	}
	return sources, nil
}

// InFile reads a file of CEL rules, a Lua script, or manifests with ConfigMaps of rules or with argocd-cm.
func InFile(name string, data []byte) ([]clusters.HealthRuleSource, error) {
	content := string(manifest.Clean(data))
	if key := filepath.Base(name); filepath.Ext(key) == ".lua" {
		if key == "health.lua" {
			whole, err := filepath.Abs(name)
			if err != nil {
				return nil, err
			}
			key = clusters.HealthScriptKey(filepath.ToSlash(whole))
		}
		return []clusters.HealthRuleSource{{Origin: name, Data: map[string]string{key: content}}}, nil
	}
	documents, err := manifest.Documents(name, data)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(documents, func(d manifest.Document) bool {
		fields, _ := d.Value.(map[string]any)
		return fields["kind"] != nil
	}) {
		return []clusters.HealthRuleSource{{Data: map[string]string{name: content}}}, nil
	}
	objects, err := manifest.Objects(name, data)
	if err != nil {
		return nil, err
	}
	sources, err := inConfigMaps(objects)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return sources, nil
}

func inConfigMaps(objects []*unstructured.Unstructured) (sources []clusters.HealthRuleSource, err error) {
	objects = slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() != "ConfigMap" })
	slices.SortStableFunc(objects, func(a, b *unstructured.Unstructured) int { return strings.Compare(a.GetName(), b.GetName()) })
	for _, object := range objects {
		fields, _ := object.Object["data"].(map[string]any)
		data := map[string]string{}
		for key, value := range fields {
			text, isText := value.(string)
			if data[key] = text; !isText && clusters.HoldsHealthRules(object.GetName()) {
				return nil, fmt.Errorf("the key %s of the ConfigMap %s must hold text: put | after it", key, object.GetName())
			}
		}
		if !clusters.HoldsHealthRules(object.GetName()) {
			if data = clusters.ArgoCDHealthChecks(data); len(data) == 0 && object.GetName() != "argocd-cm" {
				continue
			}
		}
		sources = append(sources, clusters.HealthRuleSource{Origin: "the ConfigMap " + object.GetName(), Data: data})
	}
	if len(sources) == 0 {
		return nil, errors.New("it holds neither argocd-cm nor a ConfigMap whose name starts with " + clusters.HealthRulesConfigMap)
	}
	return sources, nil
}
