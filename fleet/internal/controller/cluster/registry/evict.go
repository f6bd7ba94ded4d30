package registry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

const evictPoll = time.Second

// evict has each app on a cluster delete its objects, and returns the apps once all have. The apps
// themselves stay, because a set would make them anew for as long as the cluster is registered.
func evict(ctx context.Context, c client.Client, cluster *v1alpha1.FleetCluster, r Removal) (apps []v1alpha1.FleetApp, err error) {
	if connection := cluster.Status.Connection; connection.State != v1alpha1.ConnectionConnected {
		return nil, fmt.Errorf("nothing can be deleted on cluster %s, which is not connected: %s; --force removes it and leaves its objects", cluster.DisplayName(), connection.Message)
	}
	user, err := hub.UserOf(ctx, c)
	if err != nil {
		return nil, err
	}
	lister, err := hub.NewLister(ctx, c, cluster.Namespace, cluster.Name)
	if err != nil {
		return nil, err
	}
	request, told := fmt.Sprintf("%s by %s: %s", cluster.UID, user, cmp.Or(r.Reason, "the cluster is being removed")), ""
	err = wait.PollUntilContextCancel(ctx, evictPoll, true, func(ctx context.Context) (bool, error) {
		if apps, err = lister.Apps(ctx); err != nil {
			return false, err
		}
		apps = slices.DeleteFunc(apps, func(app v1alpha1.FleetApp) bool { return app.Status.Cluster != cluster.Name })
		left := slices.DeleteFunc(slices.Clone(apps), func(app v1alpha1.FleetApp) bool {
			return v1alpha1.Readiness(app.Status.Conditions).Reason == v1alpha1.ReasonEvicted
		})
		if len(left) == 0 {
			return true, nil
		}
		awaited, err := askToLeave(ctx, c, left, request)
		if awaited != told && err == nil && r.Waiting != nil {
			r.Waiting(awaited)
		}
		told = awaited
		return false, err
	})
	if ctx.Err() != nil {
		return nil, fmt.Errorf("cluster %s stays registered, and the apps that were asked go on deleting their objects: repeat the command to finish", cluster.DisplayName())
	}
	return apps, err
}

// askToLeave annotates those apps that no other depends on, and says what is now awaited.
func askToLeave(ctx context.Context, c client.Client, apps []v1alpha1.FleetApp, request string) (awaited string, err error) {
	needed, read := map[client.ObjectKey]bool{}, map[client.ObjectKey]bool{}
	setOf := func(app *v1alpha1.FleetApp) client.ObjectKey {
		return client.ObjectKey{Namespace: app.Namespace, Name: v1alpha1.SetOf(app)}
	}
	for i := range apps {
		if suspended := meta.FindStatusCondition(apps[i].Status.Conditions, v1alpha1.ConditionSuspended); suspended != nil {
			return "", fmt.Errorf("app %s cannot delete its objects: %s", apps[i].Name, suspended.Message)
		}
		key := setOf(&apps[i])
		if key.Name == "" || read[key] {
			continue
		}
		var set v1alpha1.FleetSet
		if err := c.Get(ctx, key, &set); client.IgnoreNotFound(err) != nil {
			return "", fmt.Errorf("read set %s: %w", key, err)
		}
		read[key] = true
		for _, name := range set.Spec.DependsOn {
			needed[client.ObjectKey{Namespace: key.Namespace, Name: name}] = true
		}
	}
	for i := range apps {
		app := &apps[i]
		if needed[setOf(app)] {
			continue
		}
		if app.Annotations[v1alpha1.AnnotationEvict] == request {
			awaited = cmp.Or(awaited, fmt.Sprintf("%d apps are left; %s: %s", len(apps), app.Name, v1alpha1.Readiness(app.Status.Conditions).Message))
			continue
		}
		patch := client.MergeFrom(app.DeepCopy())
		metav1.SetMetaDataAnnotation(&app.ObjectMeta, v1alpha1.AnnotationEvict, request)
		if err := c.Patch(ctx, app, patch); client.IgnoreNotFound(err) != nil {
			return "", fmt.Errorf("ask app %s to delete its objects: %w", app.Name, err)
		}
		awaited = cmp.Or(awaited, fmt.Sprintf("%d apps are left; %s is asked to delete its objects", len(apps), app.Name))
	}
	if awaited == "" {
		return "", fmt.Errorf("the sets of the remaining apps, such as %s, depend on each other: correct their dependsOn", v1alpha1.SetOf(&apps[0]))
	}
	return awaited, nil
}

// deleteLone deletes those apps that no set would, and names them.
func deleteLone(ctx context.Context, c client.Client, apps []v1alpha1.FleetApp) (deleted []string, err error) {
	for i := range apps {
		if app := &apps[i]; v1alpha1.SetOf(app) == "" {
			if err := c.Delete(ctx, app); client.IgnoreNotFound(err) != nil {
				return deleted, fmt.Errorf("delete FleetApp %s/%s on the hub: %w", app.Namespace, app.Name, err)
			}
			deleted = append(deleted, fmt.Sprintf("FleetApp %s/%s on the hub", app.Namespace, app.Name))
		}
	}
	return deleted, nil
}
