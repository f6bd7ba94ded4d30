package main

import (
	"context"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

func TestAWaitEndsWhenItsObjectWentWhileTheHubForgotItsHistory(t *testing.T) {
	hub := e2e.Own(t, "hub", sandbox.ClusterOptions{})
	c, err := client.NewWithWatch(hub.Config, client.Options{})
	e2e.Must(t, err)
	object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: e2e.Namespace(t, hub), Name: "awaited"}}
	e2e.Must(t, c.Create(t.Context(), object))
	e2e.Must(t, c.Delete(t.Context(), object))
	e2e.Must(t, hub.Restart(t.Context()))

	ctx, cancel := context.WithTimeout(t.Context(), e2e.Patience)
	defer cancel()
	err = follow(ctx, c, object, &corev1.ConfigMapList{}, func(*corev1.ConfigMap) (bool, error) { return false, nil })
	if err == nil || !strings.Contains(err.Error(), "awaited was deleted") {
		t.Errorf("got %v", err)
	}
}
