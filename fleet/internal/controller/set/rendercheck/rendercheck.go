// Package rendercheck finds out whether two builds of flotilla render a release alike. While a step
// waits for that, each replica renders the apps of the earlier steps with no cluster, and puts a
// digest of the result on the set.
package rendercheck

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/rollout"
)

// retryEvery is how soon a replica tries again whose cache lagged, or whose render failed.
const retryEvery = 10 * time.Second

// Run answers for this replica's build, until ctx ends.
func Run(ctx context.Context, h *hub.Hub, renderer *render.Renderer) error {
	wake := make(chan struct{}, 1)
	err := h.Watch(ctx, &v1alpha1.FleetSet{}, func(_, current client.Object) {
		if set, ok := current.(*v1alpha1.FleetSet); ok && waitingStep(set) > 0 {
			select {
			case wake <- struct{}{}:
			default:
			}
		}
	})
	if err != nil && ctx.Err() == nil {
		return err
	}
	var retry <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-wake:
		case <-retry:
		}
		var sets v1alpha1.FleetSetList
		if retry = nil; h.Cache.List(ctx, &sets, client.UnsafeDisableDeepCopy) != nil {
			retry = time.After(retryEvery)
		}
		for i := range sets.Items {
			set := &sets.Items[i]
			if err := answer(ctx, h, renderer, set); err != nil {
				h.Log.Warn("cannot compare this build's render with another's", "set", set.Namespace+"/"+set.Name, "error", err)
				retry = time.After(retryEvery)
			}
		}
	}
}

// waitingStep is the index of the step that waits for a comparison, or -1.
func waitingStep(set *v1alpha1.FleetSet) int {
	wait := set.Status.WaitingFor
	if wait == nil || wait.Reason != v1alpha1.WaitUnprovedRenderer || set.Status.ObservedGeneration != set.Generation {
		return -1
	}
	return slices.IndexFunc(set.Status.Steps, func(s v1alpha1.StepStatus) bool { return s.Name == wait.Step })
}

// Answers returns what the replicas have put on a set since its spec last changed.
func Answers(set *v1alpha1.FleetSet) []rollout.Render {
	var renders []rollout.Render
	for key, value := range set.Annotations {
		build, ours := strings.CutPrefix(key, v1alpha1.AnnotationRenderedByPrefix)
		if !ours {
			continue
		}
		r, generation := rollout.Render{Build: build}, int64(0)
		if _, err := fmt.Sscan(value, &generation, &r.Release, &r.Steps, &r.Digest); err == nil && generation == set.Generation {
			renders = append(renders, r)
		}
	}
	slices.SortFunc(renders, func(a, b rollout.Render) int { return strings.Compare(a.Build, b.Build) })
	return renders
}

// answer puts this build's digest on a set that waits for it, in place of all answers to earlier questions.
func answer(ctx context.Context, h *hub.Hub, renderer *render.Renderer, set *v1alpha1.FleetSet) error {
	step, status := waitingStep(set), &set.Status
	if step <= 0 {
		return nil
	}
	question, key := fmt.Sprintf("%d %s %d ", set.Generation, status.Release, step), v1alpha1.AnnotationRenderedByPrefix+render.Build()
	if strings.HasPrefix(set.Annotations[key], question) {
		return nil
	}
	digest, err := renderEarlierSteps(ctx, h, renderer, set, step)
	if err != nil {
		return err
	}
	annotations := map[string]*string{}
	for other, value := range set.Annotations {
		if strings.HasPrefix(other, v1alpha1.AnnotationRenderedByPrefix) && !strings.HasPrefix(value, question) {
			annotations[other] = nil
		}
	}
	annotations[key] = new(question + digest)
	// Without the version, this could delete an answer that has just replaced an old one.
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"resourceVersion": set.ResourceVersion, "annotations": annotations}})
	if err != nil {
		return err
	}
	if err := h.Client.Patch(ctx, set.DeepCopy(), client.RawPatch(types.MergePatchType, patch)); !apierrors.IsConflict(err) {
		return client.IgnoreNotFound(err)
	}
	// The newer version's event asks again.
	return nil
}

// renderEarlierSteps digests this build's render of the apps before a step that have the set's release.
func renderEarlierSteps(ctx context.Context, h *hub.Hub, renderer *render.Renderer, set *v1alpha1.FleetSet, step int) (string, error) {
	if err := h.Summaries.Need(ctx, hub.SetApps(set.Namespace, set.Name)); err != nil {
		return "", fmt.Errorf("read the set's apps: %w", err)
	}
	// The digest is shown, and covers secrets.
	mac, steps, apps := hmac.New(sha256.New, h.DigestKey), rollout.Steps(set.Spec.Strategy), h.Summaries.OfSet(set.Namespace, set.Name)
	var missing int32
	for _, s := range set.Status.Steps[:step] {
		missing += s.Updated
	}
	for _, name := range slices.Sorted(maps.Keys(apps)) {
		app := apps[name]
		if i := rollout.StepOf(steps, app.Labels); i < 0 || i >= step || app.Spec.Release == nil || !rollout.HasRelease(&set.Status, name, app.Spec.Release.Name) {
			continue
		}
		missing--
		caps := render.Capabilities{Partial: true}
		if cluster := h.Cluster(app.Status.Cluster); cluster != nil {
			caps.KubeVersion = cluster.Status.KubernetesVersion
		}
		result, err := renderer.RenderBuiltIn(ctx, app.WithoutStatus(), app.Spec.Release.Revisions, caps)
		if err == nil {
			err = json.NewEncoder(mac).Encode(repeatable(result))
		}
		if err != nil {
			return "", fmt.Errorf("app %s: %w", name, err)
		}
	}
	if missing > 0 {
		return "", fmt.Errorf("this replica has yet to see %d of the apps that have release %s", missing, set.Status.Release)
	}
	return fmt.Sprintf("%.12x", mac.Sum(nil)), nil
}

// repeatable returns a render's objects without the fields that differ from one render to the next.
func repeatable(result *render.Result) []map[string]any {
	objects := make([]map[string]any, len(result.Objects))
	for i, object := range result.Objects {
		if objects[i] = object.Object; len(result.VaryingFields[i]) > 0 {
			objects[i] = runtime.DeepCopyJSON(object.Object)
		}
		for _, path := range result.VaryingFields[i] {
			objects[i], _ = without(objects[i], path).(map[string]any)
		}
	}
	return objects
}

// without blanks what a path of keys and list indexes leads to, in place.
func without(value any, path []string) any {
	if len(path) == 0 {
		return nil
	}
	switch container := value.(type) {
	case map[string]any:
		if container != nil {
			container[path[0]] = without(container[path[0]], path[1:])
		}
	case []any:
		if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(container) {
			container[i] = without(container[i], path[1:])
		}
	}
	return value
}
