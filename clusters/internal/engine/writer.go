package engine

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/kube"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/engine/syncerr"
	"flotilla.dev/flotilla/clusters/internal/fields"
	"flotilla.dev/flotilla/clusters/internal/mark"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// annotationPredecessor on an app names one more field manager to take over from. It is Argo CD's.
const annotationPredecessor = "argocd.argoproj.io/client-side-apply-migration-manager"

// writer reads and writes the object of one task at a time. It is safe for concurrent use.
type writer struct {
	client  *kube.Client
	owner   decide.Owner
	op      *model.Operation
	journal *journal
	steady  steadyObjects
	// absent holds the objects that the server was asked for in this call, and did not have.
	absent table[v1alpha1.ObjectRef, bool]
	// deferred holds the entries that must be on the hub before their objects are sent.
	deferred table[v1alpha1.ObjectRef, v1alpha1.InventoryEntry]
	releases helmReleases
}

// over returns the write of a task over an object, which may be nil.
func (w *writer) over(t *decide.Task, live *unstructured.Unstructured) decide.Write {
	return decide.Write{Owner: w.owner, Op: w.op, Task: t, Entry: w.journal.Entry(t.Ref), Live: live}
}

// read reads an ordinary object. On a miss it asks the server, because the cache does not see what another tool deployed.
func (w *writer) read(ctx context.Context, t *decide.Task) (decide.Write, error) {
	live, err := w.client.Cached(ctx, t.Ref, t.Version(), decide.Applied(w.journal.Entry(t.Ref)))
	if absent, _ := w.absent.get(t.Ref); live != nil || err == nil && absent {
		return w.over(t, live), nil
	}
	live, err = w.client.Fresh(ctx, t.Ref, t.Version())
	w.absent.set(t.Ref, live == nil && err == nil)
	return w.over(t, live), err
}

// unchanged reports whether an ordinary object is known to need no write. Force may ask for one all the same.
func (w *writer) unchanged(t *decide.Task) bool {
	_, steady := w.steady.find(t.Object, w.journal.Entry(t.Ref))
	return steady && !t.Options.Force
}

// apply brings an ordinary object to its manifest, or leaves that to applyDeferred.
func (w *writer) apply(ctx context.Context, t *decide.Task) error {
	if open, err := decide.Open(w.op, w.journal.Ledger, t); !open || w.unchanged(t) {
		return err
	}
	write, err := w.read(ctx, t)
	for try := 0; err == nil && write.Due(); try++ {
		if err = w.write(ctx, write); !apierrors.IsConflict(err) || try == kube.ConflictRetries {
			break
		}
		write.Live, err = w.client.Fresh(ctx, t.Ref, t.Version())
		write.Entry = w.journal.Entry(t.Ref)
	}
	return err
}

// applyDeferred puts a tier's deferred entries on the hub, in one checkpoint, and applies their objects.
func (w *writer) applyDeferred(ctx context.Context, tier []*decide.Task, message string) error {
	tasks := decide.Filter(tier, func(t *decide.Task) bool {
		_, deferred := w.deferred.get(t.Ref)
		return deferred
	})
	if len(tasks) == 0 {
		return nil
	}
	next := w.journal.Fork()
	for _, t := range tasks {
		entry, _ := w.deferred.get(t.Ref)
		next.Enter(entry)
	}
	if err := w.journal.commit(ctx, next, message); err != nil {
		return err
	}
	return w.journal.eachTask(ctx, tasks, w.apply)
}

func (w *writer) write(ctx context.Context, write decide.Write) (err error) {
	if err := write.Blocked(); err != nil {
		return err
	}
	t, method := write.Task, write.Method()
	var accepted *unstructured.Unstructured
	if method != decide.Recreate && !write.ChangesUID(method) {
		if accepted, err = w.send(ctx, write, false); write.Forces(err) {
			method = decide.Recreate
		} else if err != nil {
			return err
		}
	}
	if method == decide.Recreate && !deletion.Disposable(t.Body) {
		if lost, err := dataOf(ctx, kube.NewClaims(w.client), write.Live); err != nil || write.Spare(w.journal.Ledger, lost) {
			return err
		}
	}
	if deferred, err := w.deferEntry(ctx, write, method); deferred || err != nil {
		return err
	}
	switch method {
	case decide.Recreate:
		accepted, err = w.recreate(ctx, write)
	case decide.Adopt:
		accepted, err = w.adoptFields(ctx, t, accepted, fields.Tools(w.owner.App.Annotations[annotationPredecessor]))
	case decide.Apply:
		accepted, err = w.adoptFields(ctx, t, accepted, nil)
	}
	if err == nil && w.journal.Entry(t.Ref).Replicas != nil && !t.Ignore.Empty() && (method == decide.Create || method == decide.Recreate) {
		// An ignored field that flotilla alone owns would follow the manifest in the next sync.
		accepted, err = w.client.ShareReplicas(ctx, accepted)
	}
	if err != nil {
		return err
	}
	w.absent.delete(t.Ref)
	w.client.Cache.Wrote(accepted)
	w.journal.Enter(t.EntryAfter(w.op.Number, write.Live, w.client.Redacted(accepted)))
	w.journal.Record(t.Result(v1alpha1.ResultSynced, method.String()))
	return nil
}

// deferEntry reports whether an object's entry must change on the hub before the write: it loses a UID that
// is about to be wrong, and gains the count of replicas that is about to be deleted.
func (w *writer) deferEntry(ctx context.Context, write decide.Write, method decide.Method) (bool, error) {
	t := write.Task
	if _, done := w.deferred.get(t.Ref); done {
		return false, nil
	}
	entry := w.journal.Entry(t.Ref)
	if method == decide.Recreate && w.client.Conn.APIs.HasScale(t.Body.GroupVersionKind()) {
		body, err := w.body(ctx, write)
		if err != nil {
			return false, err
		}
		entry.Replicas = write.LiveReplicas(body)
	}
	if !write.ChangesUID(method) && reflect.DeepEqual(entry.Replicas, write.Entry.Replicas) {
		return false, nil
	}
	entry.ObjectRef, entry.UID = t.Ref, ""
	w.deferred.set(t.Ref, entry)
	return true, nil
}

// dryRun returns what the server would store, or nil if that cannot be told because the object
// would be created anew.
func (w *writer) dryRun(ctx context.Context, t *decide.Task) (*unstructured.Unstructured, error) {
	if t.Hook {
		return nil, w.creatable(ctx, t)
	}
	write, err := w.read(ctx, t)
	if err = cmp.Or(err, w.owner.MayTake(write.Live)); err != nil {
		return nil, err
	}
	if write.Live != nil && (deletion.Terminating(write.Live) || write.Method() == decide.Recreate) {
		return nil, w.creatable(ctx, t)
	}
	accepted, err := w.send(ctx, write, true)
	if write.Forces(err) {
		return nil, w.creatable(ctx, t)
	}
	return accepted, err
}

// creatable is the dry run of a creation. The server validates before it searches for a namesake.
func (w *writer) creatable(ctx context.Context, t *decide.Task) error {
	client, err := w.client.Resource(ctx, t.Key.Ref, t.Version())
	if err != nil {
		return err
	}
	request := kube.Request{Client: client, Body: w.over(t, nil).Stamped(t.Body.Object), SkipValidation: t.Options.SkipValidation, DryRun: true}
	if _, err = request.Create(ctx); apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// send applies or replaces an object.
func (w *writer) send(ctx context.Context, write decide.Write, dry bool) (_ *unstructured.Unstructured, err error) {
	t := write.Task
	request := kube.Request{Live: write.Live, Policy: t.Policy(write.Entry), SkipValidation: t.Options.SkipValidation, DryRun: dry}
	if request.Client, err = w.client.Resource(ctx, t.Key.Ref, t.Version()); err != nil {
		return nil, err
	}
	if request.Body, err = w.body(ctx, write); err != nil {
		return nil, err
	}
	request.Policy.Scalable, request.Policy.KeepIgnored = w.client.Conn.APIs.HasScale(t.Body.GroupVersionKind()), write.Respect() == directive.RespectAll
	if write.Replaces() && dry {
		// A replacement must name a version, and a dry run has no retry for a stale one.
		if request.Live, err = w.client.Get(ctx, t.Ref, t.Version()); err != nil {
			return nil, err
		}
	}
	if write.Replaces() && request.Live != nil {
		return request.Replace(ctx)
	}
	accepted, wasApplied, err := request.Apply(ctx)
	if err != nil || wasApplied || dry {
		return accepted, err
	}
	return w.claimFields(ctx, t.Object, request.Body, accepted)
}

// body returns the manifest as it is to be sent, with the live values of the ignored fields.
func (w *writer) body(ctx context.Context, write decide.Write) (_ *unstructured.Unstructured, err error) {
	t, live := write.Task, write.Live
	manifest := t.SentOver(live)
	if live == nil && !t.Hook {
		manifest = write.WithRecordedReplicas(manifest)
	}
	if live == nil || t.Hook || t.Ignore.Empty() || write.Respect() == directive.RespectNone {
		return write.Stamped(manifest), nil
	}
	if plan.IsSecret(t.Ref) {
		// The cache holds only digests of its values.
		if live, err = w.client.Get(ctx, t.Ref, t.Version()); live == nil {
			return write.Stamped(manifest), err
		}
	}
	return write.Stamped(fields.Keep(manifest, live.Object, t.Ignore, write.Respect() == directive.RespectAll)), nil
}

// claimFields gives an object that was created or patched the field ownership of one that was applied.
// If someone edits it meanwhile, it is returned as it was written, so that the edit is seen as drift.
func (w *writer) claimFields(ctx context.Context, o *desired.Object, body, written *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	digest := func(obj *unstructured.Unstructured) string {
		return fields.Deviate(o.ComparedWith(obj), obj.Object, o.Ignore).Digest()
	}
	first := w.client.Redacted(written)
	err := w.client.Retry(ctx, first, func(obj *unstructured.Unstructured) error {
		entries := fields.Claim(obj.Object, body.Object)
		if entries == nil || digest(obj) != digest(first) {
			return nil
		}
		claimed, err := w.client.PatchMetadata(ctx, obj, "managedFields", entries)
		if err == nil {
			written = claimed
		}
		return err
	})
	return written, err
}

// adoptFields takes over the fields of an object that has just been applied. The second apply removes
// what the predecessors had in their manifest and flotilla has not.
func (w *writer) adoptFields(ctx context.Context, t *decide.Task, accepted *unstructured.Unstructured, from fields.Predecessors) (*unstructured.Unstructured, error) {
	var released map[string]any
	if from != nil {
		var err error
		if released, err = w.releases.manifest(ctx, w.client, accepted); err != nil {
			return nil, err
		}
	}
	entries := fields.Adopt(accepted.Object, from, released)
	if entries == nil {
		return accepted, nil
	}
	adopted, err := w.client.PatchMetadata(ctx, accepted, "managedFields", entries)
	if err != nil {
		return nil, fmt.Errorf("take over its fields: %w", err)
	}
	return w.send(ctx, w.over(t, adopted), false)
}

// recreate deletes an object only once the server has shown that it would take the new one.
func (w *writer) recreate(ctx context.Context, write decide.Write) (*unstructured.Unstructured, error) {
	if err := w.creatable(ctx, write.Task); err != nil {
		return nil, err
	}
	if err := w.clear(ctx, write.Live); err != nil {
		return nil, err
	}
	return w.send(ctx, w.over(write.Task, nil), false)
}

// clear deletes an object whose name is wanted for another, and waits until it is gone.
func (w *writer) clear(ctx context.Context, live *unstructured.Unstructured) error {
	ref := mark.Ref(live)
	if !deletion.Terminating(live) || mark.Held(live) {
		if err := w.client.Discard(ctx, live); err != nil {
			return err
		}
	}
	still, err := w.client.Fresh(ctx, ref, live.GroupVersionKind().Version)
	if still != nil {
		after := syncerr.Shortly
		if w.journal.timers.within(syncerr.Shortly, ref, "cleared") {
			after = syncerr.Soon
		}
		return syncerr.WaitFor(after, "the old %s to go%s", ref, decide.HeldBy(still))
	}
	return err
}
