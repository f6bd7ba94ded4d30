// Package forecast tells what an operation would do, with no cluster. It takes the cluster to hold the
// earlier render, with every claim bound, and puts that to the sync engine's own decisions.
package forecast

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
	"flotilla.dev/flotilla/clusters/internal/engine/decide"
	"flotilla.dev/flotilla/clusters/internal/engine/desired"
	"flotilla.dev/flotilla/clusters/internal/engine/model"
	"flotilla.dev/flotilla/clusters/internal/fields"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// Deployment is an app's spec and its render. The zero value is no app.
type Deployment struct {
	Spec    *v1alpha1.FleetAppSpec
	Objects []*unstructured.Unstructured
}

// Transition is an app's move from one render to another.
type Transition struct {
	Before, After Deployment
	// Resyncs says that an operation starts even if the objects are equal, and Rollback that it is one of a rollback.
	Resyncs, Rollback bool
	// Emptied names a source that has come to hold no objects, and Blanked a file that has come to hold nothing.
	Emptied, Blanked string
	// Orphans says that an app which is deleted leaves its objects, and ByHand that a person deletes it.
	Orphans, ByHand bool
	// Elsewhere names another app that now renders an object, and HasApps says whether a set that
	// is deleted would take apps with it. Either may be nil.
	Elsewhere func(v1alpha1.ObjectRef) (app string, ok bool)
	HasApps   func(set v1alpha1.ObjectRef) bool
}

// Effect is what a Transition does to one object.
type Effect struct {
	Ref v1alpha1.ObjectRef
	// Before and After are the object as it is sent, without its namespace. One is nil if the object
	// comes or goes, and both for a hook that only runs again. They must not be changed.
	Before, After map[string]any
	Hook          bool
	// Stays says that an object which has left the render is not deleted, and Note why.
	Stays bool
	Note  string
	// Dangers have only a Kind and a Message.
	Dangers []v1alpha1.Danger
}

func (e *Effect) warn(kind v1alpha1.DangerKind, message string) {
	e.Dangers = append(e.Dangers, v1alpha1.Danger{Kind: kind, Message: message})
}

// key tells a hook from an ordinary object of the same name.
type key struct {
	ref  v1alpha1.ObjectRef
	hook bool
}

func keyOf(obj *desired.Object) key {
	k := key{obj.Ref, obj.Hook}
	if k.ref.Name == "" {
		k.ref.Name = obj.GenerateName
	}
	return k
}

// forecast is one call of Of.
type forecast struct {
	Transition
	before, after *desired.Target
	effects       map[key]*Effect
}

// Of returns the effects in the order of their objects' identities.
func Of(t Transition) (_ []Effect, err error) {
	f := &forecast{Transition: t, effects: map[key]*Effect{}}
	// An earlier spec that is invalid has deployed nothing that is known.
	if f.before, err = targetOf(t.Before); err != nil {
		f.before = &desired.Target{}
	}
	if f.after, err = targetOf(t.After); err != nil {
		return nil, err
	}
	switch changed := f.compare(); {
	case t.After.Spec == nil:
		f.deleteApp()
	case changed || t.Resyncs || f.before.Options != f.after.Options:
		f.prune()
		f.runHooks()
	}
	effects := make([]Effect, 0, len(f.effects))
	for _, effect := range f.effects {
		effects = append(effects, *effect)
	}
	slices.SortFunc(effects, func(a, b Effect) int {
		if a.Ref == b.Ref && a.Hook {
			return 1
		} else if a.Ref == b.Ref {
			return -1
		}
		return plan.CompareRefs(a.Ref, b.Ref)
	})
	return effects, nil
}

func targetOf(d Deployment) (*desired.Target, error) {
	if d.Spec == nil {
		return &desired.Target{}, nil
	}
	settings, err := desired.ReadSettings(d.Spec, nil)
	if err != nil {
		return nil, err
	}
	objects := d.Objects
	if namespace := settings.ManagedNamespace(d.Spec); namespace != nil {
		objects = slices.Concat([]*unstructured.Unstructured{namespace}, objects)
	}
	manifests := make([]*desired.Manifest, len(objects))
	for i, obj := range objects {
		manifests[i] = desired.Parse(obj, "", func(same *unstructured.Unstructured) *unstructured.Unstructured { return same })
	}
	cluster := desired.Cluster{Namespaced: scopes(objects), Allows: func(v1alpha1.ObjectRef) error { return nil }}
	return desired.NewTarget(&model.App{Spec: d.Spec, Objects: d.Objects}, settings, manifests, cluster), nil
}

func (f *forecast) effect(obj *desired.Object) *Effect {
	k := keyOf(obj)
	if f.effects[k] == nil {
		f.effects[k] = &Effect{Ref: k.ref, Hook: k.hook}
	}
	return f.effects[k]
}

// applied leaves out the hooks that never run, such as a chart's tests.
func applied(target *desired.Target) map[key]*desired.Object {
	objects := make(map[key]*desired.Object, len(target.Objects))
	for _, obj := range target.Objects {
		if !obj.Hook || len(obj.Phases) > 0 {
			objects[keyOf(obj)] = obj
		}
	}
	return objects
}

// compare notes the objects that come, change and go, and reports whether there are any.
func (f *forecast) compare() bool {
	before, after := applied(f.before), applied(f.after)
	for k, obj := range after {
		old := before[k]
		if old != nil && old.Digest == obj.Digest {
			continue
		}
		effect := f.effect(obj)
		if effect.After = placeless(obj.Body.Object); obj.Problem != nil {
			effect.warn(v1alpha1.DangerRenderFails, "cannot be applied: "+obj.Message(obj.Problem))
		}
		if old == nil {
			continue
		}
		if effect.Before = placeless(old.Body.Object); obj.Options.Respect == directive.RespectAll {
			effect.After = fields.Keep(effect.After, effect.Before, obj.Ignore, true)
		}
		if !obj.Hook {
			update(effect, obj)
		}
	}
	for k, old := range before {
		if after[k] == nil {
			f.effect(old).Before = placeless(old.Body.Object)
		}
	}
	return len(f.effects) > 0
}

// placeless returns an object without its namespace, which is part of its identity however it was given.
func placeless(obj map[string]any) map[string]any {
	metadata, _ := obj["metadata"].(map[string]any)
	if _, named := metadata["namespace"]; !named {
		return obj
	}
	obj, metadata = maps.Clone(obj), maps.Clone(metadata)
	delete(metadata, "namespace")
	obj["metadata"] = metadata
	return obj
}

func (f *forecast) runHooks() {
	op := &model.Operation{Event: v1alpha1.HelmUpgrade}
	if len(f.before.Objects) == 0 {
		op.Event = v1alpha1.HelmInstall
	} else if f.Rollback {
		op.Event = v1alpha1.HelmRollback
	}
	f.noteHooks(decide.SyncStages(f.after, op))
}

func (f *forecast) noteHooks(stages []decide.Stage) {
	for _, task := range decide.Tasks(stages) {
		if task.Hook && plan.IsActive(task.Ref) {
			f.effect(task.Object).warn(v1alpha1.DangerHook, "runs as a "+string(task.Key.Phase)+" hook")
		}
	}
}

// same is equality as a server sees it, to which a null is an absent field.
func same(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, isMap := b.(map[string]any)
		for name, value := range a {
			isMap = isMap && same(value, b[name])
		}
		for name, value := range b {
			isMap = isMap && (value == nil || a[name] != nil)
		}
		return isMap
	case []any:
		b, isList := b.([]any)
		return isList && slices.EqualFunc(a, b, same)
	}
	return reflect.DeepEqual(a, b)
}
