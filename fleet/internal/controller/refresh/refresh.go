// Package refresh answers Argo CD's refresh annotations. It passes each on as flotilla's own, and
// removes it once the status shows the answer, which is what pipelines wait for.
package refresh

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/convert"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// A request is looked at again after a tenth of its age, within these bounds. That reads only the cache.
const soonest, latest = 20 * time.Millisecond, 2 * time.Second

// key names a set or an app.
type key struct {
	types.NamespacedName
	isSet bool
}

func (k key) annotation() string {
	if k.isSet {
		return convert.AnnotationRefreshSet
	}
	return convert.AnnotationRefreshApp
}

// subject is a set or an app as the cache has it.
type subject struct {
	client.Object
	observed   string
	conditions []metav1.Condition
}

// request is an annotation that is being answered. It is kept in memory alone: whoever takes over asks again.
type request struct {
	uid   types.UID
	value string
	since time.Time
	// setDone says that the app's set, if it has one, has read its sources.
	setDone bool
}

// stamp is the last write of flotilla's annotation to an object.
type stamp struct {
	at      time.Time
	version string
}

type controller struct {
	hub      *hub.Hub
	ring     hub.Ring
	requests map[key]*request
	stamps   map[key]stamp
}

// Run answers until ctx ends.
func Run(ctx context.Context, h *hub.Hub, ring hub.Ring) error {
	queue := workqueue.NewTypedDelayingQueue[key]()
	defer queue.ShutDown()
	defer context.AfterFunc(ctx, queue.ShutDown)()
	notice := func(o metav1.Object, isSet bool) {
		k := key{types.NamespacedName{Namespace: o.GetNamespace(), Name: o.GetName()}, isSet}
		if _, asked := o.GetAnnotations()[k.annotation()]; asked {
			queue.Add(k)
		}
	}
	err := errors.Join(
		h.Summaries.Watch(ctx, func(_, app *v1alpha1.AppSummary) {
			if app != nil {
				notice(app, false)
			}
		}),
		h.Watch(ctx, &v1alpha1.FleetSet{}, func(_, set client.Object) {
			if set != nil {
				notice(set, true)
			}
		}),
	)
	if err != nil && ctx.Err() == nil {
		return err
	}
	c := &controller{hub: h, ring: ring, requests: map[key]*request{}, stamps: map[key]stamp{}}
	for {
		k, stopped := queue.Get()
		if stopped || ctx.Err() != nil {
			return nil
		}
		switch err := c.reconcile(ctx, k); {
		case err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err):
			h.Log.Warn("cannot answer a request to refresh", "object", k.String(), "error", err)
			queue.AddAfter(k, latest)
		case c.requests[k] != nil:
			queue.AddAfter(k, min(max(time.Since(c.requests[k].since)/10, soonest), latest))
		case len(c.requests) == 0:
			clear(c.stamps)
		}
		queue.Done(k)
	}
}

func (c *controller) get(ctx context.Context, k key) (subject, bool) {
	if k.isSet {
		set := &v1alpha1.FleetSet{}
		err := c.hub.Cache.Get(ctx, k.NamespacedName, set)
		return subject{set, set.Status.ObservedRefresh, set.Status.Conditions}, err == nil
	}
	app := c.hub.Summaries.Get(k.NamespacedName)
	if app == nil {
		return subject{}, false
	}
	return subject{app.WithoutStatus(), app.Status.ObservedRefresh, app.Status.Conditions}, true
}

func (c *controller) reconcile(ctx context.Context, k key) error {
	s, found := c.get(ctx, k)
	var value string
	if found {
		value, found = s.GetAnnotations()[k.annotation()]
	}
	if !found {
		delete(c.requests, k)
		return nil
	}
	r := c.requests[k]
	if r == nil || r.uid != s.GetUID() || r.value != value {
		r = &request{uid: s.GetUID(), value: value, since: time.Now(), setDone: k.isSet || v1alpha1.SetOf(s) == ""}
		c.requests[k] = r
	}
	if k.isSet && !c.ring.Responsible(k.String()) || !k.isSet && !c.hub.Summaries.Tends(k.NamespacedName, c.ring) {
		return nil
	}
	// A set's app has the revisions that its set gives it.
	if !r.setDone {
		setKey := key{types.NamespacedName{Namespace: k.Namespace, Name: v1alpha1.SetOf(s)}, true}
		if set, found := c.get(ctx, setKey); found {
			if done, err := c.refreshed(ctx, setKey, set, r); !done {
				return err
			}
		}
		r.setDone = true
	}
	if done, err := c.refreshed(ctx, k, s, r); !done {
		return err
	}
	version, err := c.patch(ctx, s, fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"annotations":{%q:null}}}`, s.GetResourceVersion(), k.annotation()))
	if err == nil {
		// The annotation may be set again before the cache has shown it gone.
		*r, c.stamps[k] = request{since: time.Now()}, stamp{version: version}
	}
	return err
}

// refreshed asks a subject to read its sources, unless that was done after the request came. It reports
// whether the subject has answered, or is in a state in which it reads nothing.
func (c *controller) refreshed(ctx context.Context, k key, s subject, r *request) (bool, error) {
	if s.idle() {
		return true, nil
	}
	last := c.stamps[k]
	answered := (last.version == "" || !hub.Newer(last.version, s.GetResourceVersion())) && s.observed == s.GetAnnotations()[v1alpha1.AnnotationRefresh]
	// While one is unanswered the requests gather, so that a set reads its sources once for all its apps.
	if last.at.After(r.since) || !answered {
		return answered, nil
	}
	now := time.Now()
	version, err := c.patch(ctx, s, fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, v1alpha1.AnnotationRefresh, r.value+" "+now.UTC().Format(time.RFC3339Nano)))
	if err == nil {
		c.stamps[k] = stamp{now, version}
	}
	return false, err
}

// idle reports whether the subject's status already tells why it reads no source.
func (s subject) idle() bool {
	ready := v1alpha1.Readiness(s.conditions)
	_, isSet := s.Object.(*v1alpha1.FleetSet)
	return s.GetDeletionTimestamp() != nil || isSet && s.GetAnnotations()[v1alpha1.AnnotationRemovedBy] != "" ||
		ready.ObservedGeneration == s.GetGeneration() && (ready.Reason == v1alpha1.ReasonUnknownCluster || ready.Reason == v1alpha1.ReasonClusterUnreachable)
}

// patch returns the version that it made.
func (c *controller) patch(ctx context.Context, s subject, patch []byte) (string, error) {
	written := s.DeepCopyObject().(client.Object)
	err := c.hub.Client.Patch(ctx, written, client.RawPatch(types.MergePatchType, patch), client.FieldOwner("flotilla-refresh"))
	return written.GetResourceVersion(), err
}
