package chaos

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/chaos/check"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
)

// Converge waits until every cluster holds each set's newest version and nothing else of flotilla's,
// the objects of others are as they were, and the hub says so too. It writes nothing.
func (f *Fleet) Converge(ctx context.Context) error { return f.converge(ctx, replicas) }

// converge also waits until every set and cluster is with one of these owners.
func (f *Fleet) converge(ctx context.Context, owners []string) error {
	for deadline := time.Now().Add(e2e.Patience); ; sleep(ctx, 500*time.Millisecond) {
		for _, r := range f.replicas {
			if err := r.crash(); err != nil {
				return err
			}
		}
		// The hub comes first, because it is the cheaper to ask, and is the last to know.
		err := f.hubAgrees(ctx, owners)
		if late := time.Now().After(deadline) || ctx.Err() != nil; err == nil || late {
			for _, c := range f.registered() {
				err = errors.Join(err, f.holdsHeads(ctx, c.name))
			}
			if err = errors.Join(err, f.bystandersUntouched(ctx), f.dataKept(ctx)); err == nil {
				return nil
			} else if late {
				return fmt.Errorf("the fleet has not converged after %s without a fault:\n%w", e2e.Patience, err)
			}
		}
	}
}

// wanted returns the version that the newest commit gives each object of a cluster.
func (f *Fleet) wanted(cluster string) map[string]string {
	f.mu.Lock()
	defer f.mu.Unlock()
	want := map[string]string{}
	if slices.Contains(databaseClusters, cluster) {
		want["configmaps db-settings"], want["secrets db-login"] = f.db.label(), constant
	}
	for _, app := range f.history.Apps {
		for _, o := range f.dirs[app.Dir] {
			if app.Cluster == cluster && !o.Hook {
				want[o.Resource+" "+o.Name] = o.Version
			}
		}
	}
	return want
}

func (f *Fleet) holdsHeads(ctx context.Context, cluster string) error {
	want := f.wanted(cluster)
	var problems []string
	for resource, list := range map[string]client.ObjectList{
		"configmaps": &corev1.ConfigMapList{}, "secrets": &corev1.SecretList{}, "deployments": &appsv1.DeploymentList{}, "jobs": &batchv1.JobList{},
	} {
		if err := f.members[cluster].server.Client.List(ctx, list, client.InNamespace(cluster)); err != nil {
			return err
		}
		_ = meta.EachListItem(list, func(item runtime.Object) error {
			object := item.(client.Object)
			key := resource + " " + object.GetName()
			if problem := differs(object, want[key]); problem != "" {
				problems = append(problems, key+" "+problem)
			}
			delete(want, key)
			return nil
		})
	}
	for key := range maps.Keys(want) {
		problems = append(problems, key+" is missing")
	}
	if slices.Sort(problems); len(problems) > 0 {
		return fmt.Errorf("on %s: %s", cluster, strings.Join(problems, "; "))
	}
	return nil
}

// differs says how an object is not at a version. An empty one is for an object that no source holds.
func differs(object client.Object, version string) string {
	content := ""
	switch o := object.(type) {
	case *corev1.ConfigMap:
		content = o.Data["version"]
	case *corev1.Secret:
		content = string(o.Data["version"])
	case *appsv1.Deployment:
		if _, content, _ = strings.Cut(o.Spec.Template.Spec.Containers[0].Image, ":"); !sandbox.RolledOut(o) {
			content += ", not rolled out"
		}
	}
	switch {
	case version == "" && (versionOf(object) == foreign || strings.HasPrefix(object.GetName(), check.Tombstones)):
		return ""
	case version == "":
		return "is left over from " + versionOf(object)
	case versionOf(object) != version || content != version:
		return fmt.Sprintf("says %s and holds %s, not %s", versionOf(object), content, version)
	}
	return ""
}

func (f *Fleet) bystandersUntouched(ctx context.Context) (problems error) {
	for _, b := range f.bystanders {
		object, err := f.read(ctx, b.cluster, "configmaps", b.name)
		if err == nil && object.GetResourceVersion() != b.resourceVersion {
			err = errors.New("it was changed")
		}
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("on %s: someone else's %s: %w", b.cluster, b.name, err))
		}
	}
	return problems
}

func (f *Fleet) hubAgrees(ctx context.Context, owners []string) (problems error) {
	var (
		allSets v1alpha1.FleetSetList
		apps    v1alpha1.FleetAppList
		members v1alpha1.FleetClusterList
	)
	for _, list := range []client.ObjectList{&allSets, &apps, &members} {
		if err := f.Hub.Client.List(ctx, list, client.InNamespace(f.Namespace)); err != nil {
			return err
		}
	}
	complain := func(format string, args ...any) { problems = errors.Join(problems, fmt.Errorf(format, args...)) }
	// Besides those of web and api, there are the set shop, the set db and its parent.
	if len(allSets.Items) != len(sets)+2 || len(apps.Items) != len(sets)*len(clusters)+len(f.registered())+len(databaseClusters)+1 {
		complain("the hub has %d sets and %d apps", len(allSets.Items), len(apps.Items))
	}
	for _, set := range allSets.Items {
		if s := set.Status; s.Phase != v1alpha1.RolloutCompleted || !slices.Contains(owners, s.Owner) {
			complain("the set %s of %q is %s: %s", set.Name, s.Owner, s.Phase, e2e.ReadyCondition(s.Conditions).Message)
		}
	}
	for _, app := range apps.Items {
		if ready := e2e.ReadyCondition(app.Status.Conditions); ready.Reason != v1alpha1.ReasonAppReady || app.Status.ObservedGeneration != app.Generation {
			complain("the app %s is %s at generation %d of %d: %s", app.Name, ready.Reason, app.Status.ObservedGeneration, app.Generation, ready.Message)
		}
	}
	for _, c := range members.Items {
		s := c.Status
		if f.members[c.Name] == nil {
			continue
		}
		if !slices.Contains(owners, s.Owner) || s.CheckedEpoch != s.Epoch || !meta.IsStatusConditionTrue(s.Conditions, v1alpha1.ConditionReady) ||
			meta.IsStatusConditionTrue(s.Conditions, v1alpha1.ConditionCacheDegraded) {
			complain("the cluster %s of %q is checked in epoch %d of %d, with %v", c.Name, s.Owner, s.CheckedEpoch, s.Epoch, s.Conditions)
		}
	}
	return problems
}
