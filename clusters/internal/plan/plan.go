// Package plan puts the work of an operation in order. It does no I/O, and the same objects give
// the same plan in any process.
package plan

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
)

// Object is a rendered object.
type Object struct {
	// Ref has no name if the object is a hook with a GenerateName.
	Ref          v1alpha1.ObjectRef
	GenerateName string
	directive.Directives
	// Defines is set for a CRD.
	Defines schema.GroupKind
	Uses    []v1alpha1.ObjectRef
}

// Operation is what a plan depends on besides its objects.
type Operation struct {
	// ID completes generated names.
	ID string
	// Event chooses the Helm hooks.
	Event v1alpha1.HelmEvent
}

// Key identifies a task in its operation. A hook of two phases is two tasks.
type Key struct {
	Ref   v1alpha1.ObjectRef
	Phase directive.Phase
}

// Task is one object to apply, or one run of a hook.
type Task struct {
	Key
	// Object is the index in the planner's input.
	Object int
	// Needs are the earlier tasks without which the server may refuse this one.
	Needs []Key
}

// Stage is one wave of one phase. Its tiers are applied in turn, the tasks of a tier in any order.
type Stage struct {
	Phase directive.Phase
	Wave  int
	Tiers [][]Task
}

type slot struct{ phase, wave int }

func (s slot) compare(t slot) int {
	return cmp.Or(cmp.Compare(s.phase, t.phase), cmp.Compare(s.wave, t.wave))
}

type placed struct {
	Task
	slot
}

func (p placed) compare(q placed) int {
	return cmp.Or(p.slot.compare(q.slot), cmp.Compare(tier(p.Ref), tier(q.Ref)))
}

// Stages plans the given phases, in their order. Ordinary objects belong to Sync.
func Stages(objects []Object, operation Operation, phases ...directive.Phase) []Stage {
	tasks := expand(objects, operation, phases)
	hoist(objects, tasks)
	slices.SortFunc(tasks, func(p, q placed) int {
		return cmp.Or(p.compare(q), CompareRefs(p.Ref, q.Ref), cmp.Compare(p.Phase, q.Phase))
	})
	link(objects, tasks)

	var stages []Stage
	for i, task := range tasks {
		if i == 0 || task.slot != tasks[i-1].slot {
			stages = append(stages, Stage{Phase: phases[task.phase], Wave: task.wave})
		}
		stage := &stages[len(stages)-1]
		if i == 0 || task.compare(tasks[i-1]) != 0 {
			stage.Tiers = append(stage.Tiers, nil)
		}
		last := &stage.Tiers[len(stage.Tiers)-1]
		*last = append(*last, task.Task)
	}
	return stages
}

// expand makes the tasks. Of two with one key the later stands. A hook that shares its identity
// with an ordinary object gives way to it, since running the hook could delete that object, which
// then comes as early as the hook would have.
func expand(objects []Object, operation Operation, phases []directive.Phase) []placed {
	ordinary := map[v1alpha1.ObjectRef]bool{}
	for _, obj := range objects {
		ordinary[obj.Ref] = ordinary[obj.Ref] || !obj.Hook
	}
	var tasks []placed
	index := map[Key]int{}
	namesakes := map[Key]int{}
	displaced := map[v1alpha1.ObjectRef]slot{}
	for i, obj := range objects {
		for n, phase := range phases {
			if obj.Hook && !slices.Contains(obj.Phases, phase) || !obj.Hook && phase != directive.Sync {
				continue
			}
			if obj.Hook && obj.Ref.Name != "" && ordinary[obj.Ref] {
				if obj.RunsAt(phase, operation.Event) {
					keepEarliest(displaced, obj.Ref, slot{n, obj.Wave})
				}
				continue
			}
			key := Key{Ref: obj.Ref, Phase: phase}
			if key.Ref.Name == "" {
				key.Ref.Name = obj.GenerateName
				namesakes[key]++
				key.Ref.Name = hookName(key, operation.ID, namesakes[key])
			}
			// This comes after the naming, so that a hook's name does not depend on the event.
			if !obj.RunsAt(phase, operation.Event) {
				continue
			}
			task := placed{Task{Key: key, Object: i}, slot{n, obj.Wave}}
			if at, ok := index[key]; ok {
				tasks[at] = task
				continue
			}
			index[key] = len(tasks)
			tasks = append(tasks, task)
		}
	}
	for i, task := range tasks {
		if first, ok := displaced[task.Ref]; ok && first.compare(task.slot) < 0 {
			tasks[i].slot = first
		}
	}
	return tasks
}

// hookName keeps to 63 characters, because a Job's name becomes a label's value.
func hookName(prefix Key, operation string, ordinal int) string {
	const suffixLength, maxLength = 8, 63
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %s %d", operation, prefix.Phase, prefix.Ref.Name, ordinal))
	name := prefix.Ref.Name
	if len(name) > maxLength-suffixLength {
		name = strings.TrimRight(name[:maxLength-suffixLength-1], "-.") + "-"
	}
	return fmt.Sprintf("%s%x", name, sum[:suffixLength/2])
}

// hoist moves each Namespace and CRD up to the first stage that needs it.
func hoist(objects []Object, tasks []placed) {
	namespaces, kinds := map[string]slot{}, map[schema.GroupKind]slot{}
	for _, task := range tasks {
		keepEarliest(namespaces, task.Ref.Namespace, task.slot)
		keepEarliest(kinds, Kind(task.Ref), task.slot)
	}
	for i := range tasks {
		task := &tasks[i]
		first, needed := kinds[objects[task.Object].Defines]
		if IsNamespace(task.Ref) {
			first, needed = namespaces[task.Ref.Name]
		}
		if needed && first.compare(task.slot) < 0 {
			task.slot = first
		}
	}
}

func keepEarliest[K comparable](slots map[K]slot, key K, s slot) {
	if old, ok := slots[key]; !ok || s.compare(old) < 0 {
		slots[key] = s
	}
}

// link fills in Needs. The tasks are sorted, and what is needed is always of an earlier tier.
func link(objects []Object, tasks []placed) {
	earlier, definitions := map[v1alpha1.ObjectRef]Key{}, map[schema.GroupKind]Key{}
	for i := range tasks {
		task := &tasks[i]
		obj := objects[task.Object]
		for _, ref := range append([]v1alpha1.ObjectRef{Namespace(task.Ref.Namespace)}, obj.Uses...) {
			if key, ok := earlier[ref]; ok {
				task.Needs = append(task.Needs, key)
			}
		}
		if key, ok := definitions[Kind(task.Ref)]; ok {
			task.Needs = append(task.Needs, key)
		}
		earlier[task.Ref] = task.Key
		if IsCRD(task.Ref) {
			definitions[obj.Defines] = task.Key
		}
	}
}

// CompareRefs orders objects by kind, namespace and name.
func CompareRefs(a, b v1alpha1.ObjectRef) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind),
		cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}
