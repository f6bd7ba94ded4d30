package fields

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"
)

// BenchmarkDeviate compares a Deployment with what a server made of it, as every comparison of an app does.
func BenchmarkDeviate(b *testing.B) {
	const (
		deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {app: web}, %s}, spec: {
  replicas: 2, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [
    {name: main, image: "web:1", env: [{name: A, value: a}, {name: B, value: b}], resources: {limits: {memory: 1Gi}}, %s}]}}}}`
		managed = `managedFields: [{manager: flotilla, fieldsV1: {"f:metadata": {"f:labels": {"f:app": {}}}, "f:spec": {
  "f:replicas": {}, "f:selector": {}, "f:template": {"f:metadata": {"f:labels": {"f:app": {}}}, "f:spec": {"f:containers": {
    'k:{"name":"main"}': {".": {}, "f:name": {}, "f:image": {}, "f:resources": {"f:limits": {"f:memory": {}}}, "f:env": {
      'k:{"name":"A"}': {".": {}, "f:name": {}, "f:value": {}}, 'k:{"name":"B"}': {".": {}, "f:name": {}, "f:value": {}}}}}}}}}}]`
	)
	var manifest, live map[string]any
	if err := yaml.Unmarshal(fmt.Appendf([]byte("--- "), deployment, "", ""), &manifest); err != nil {
		b.Fatal(err)
	}
	if err := yaml.Unmarshal(fmt.Appendf([]byte("--- "), deployment, managed, "imagePullPolicy: IfNotPresent"), &live); err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if found := Deviate(manifest, live, Ignore{}); len(found) > 0 {
			b.Fatal(found)
		}
	}
}
