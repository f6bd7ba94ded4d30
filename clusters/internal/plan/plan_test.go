package plan

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
)

var syncPhases = []directive.Phase{directive.PreSync, directive.Sync, directive.PostSync}

var anyRef = rapid.Custom(func(t *rapid.T) v1alpha1.ObjectRef {
	ref := rapid.SampledFrom([]v1alpha1.ObjectRef{
		{Kind: "Namespace"}, {Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"},
		{Kind: "ConfigMap"}, {Group: "apps", Kind: "Deployment"}, {Group: "batch", Kind: "Job"},
		{Group: groupRBAC, Kind: "Role"}, {Group: groupRBAC, Kind: "RoleBinding"},
		{Group: "a.example.com", Kind: "Widget"}, {Group: "b.example.com", Kind: "Widget"},
		{Group: groupAdmission, Kind: "ValidatingWebhookConfiguration"},
	}).Draw(t, "kind")
	names := rapid.SampledFrom([]string{"a", "b", "c"})
	ref.Name = names.Draw(t, "name")
	if !IsContainer(ref) && ref.Group != groupAdmission {
		ref.Namespace = names.Draw(t, "namespace")
	}
	return ref
})

var anyObjects = rapid.SliceOfDistinct(rapid.Custom(func(t *rapid.T) Object {
	obj := Object{Ref: anyRef.Draw(t, "ref")}
	obj.Wave = rapid.IntRange(-2, 2).Draw(t, "wave")
	if obj.Hook = rapid.IntRange(0, 3).Draw(t, "hook") == 0; obj.Hook {
		all := append([]directive.Phase{directive.SyncFail, directive.PreDelete}, syncPhases...)
		obj.Phases = rapid.SliceOfNDistinct(rapid.SampledFrom(all), 0, 2, rapid.ID).Draw(t, "phases")
	}
	switch obj.Ref.Kind {
	case "CustomResourceDefinition":
		obj.Defines = schema.GroupKind{Group: obj.Ref.Name + ".example.com", Kind: "Widget"}
	case "RoleBinding":
		obj.Uses = []v1alpha1.ObjectRef{{Group: groupRBAC, Kind: "Role", Namespace: obj.Ref.Namespace, Name: obj.Ref.Name}}
	}
	return obj
}), func(obj Object) v1alpha1.ObjectRef { return obj.Ref })

// step is a task, with the numbers of its stage and, over the whole plan, of its tier.
type step struct {
	Task
	stage, tier int
}

func flatten(stages []Stage) (steps []step) {
	tier := 0
	for i, stage := range stages {
		for _, tasks := range stage.Tiers {
			for _, task := range tasks {
				steps = append(steps, step{task, i, tier})
			}
			tier++
		}
	}
	return steps
}

func TestEveryObjectIsPlannedOnceInEachOfItsPhases(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		objects := anyObjects.Draw(t, "objects")
		want, got := map[Key]int{}, map[Key]int{}
		for _, obj := range objects {
			for _, phase := range syncPhases {
				if slices.Contains(obj.Phases, phase) || !obj.Hook && phase == directive.Sync {
					want[Key{obj.Ref, phase}] = 1
				}
			}
		}
		for _, s := range flatten(Stages(objects, Operation{ID: "op"}, syncPhases...)) {
			got[s.Key]++
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestPhasesAndWavesKeepTheirOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		objects := anyObjects.Draw(t, "objects")
		rank := func(s step) int { return slices.Index(syncPhases, s.Phase)*100 + objects[s.Object].Wave }
		steps := flatten(Stages(objects, Operation{ID: "op"}, syncPhases...))
		for _, a := range steps {
			for _, b := range steps {
				// Only a Namespace or a CRD may come early.
				if rank(a) < rank(b) && !IsContainer(b.Ref) && a.stage >= b.stage {
					t.Fatalf("%v is not in a stage before %v", a, b)
				}
			}
		}
	})
}

func TestANamespaceOrCRDPrecedesAllThatNeedsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		objects := anyObjects.Draw(t, "objects")
		steps := flatten(Stages(objects, Operation{ID: "op"}, syncPhases...))
		for _, a := range steps {
			for _, b := range steps {
				contains := a.Ref == Namespace(b.Ref.Namespace) || objects[a.Object].Defines == Kind(b.Ref)
				needed := slices.ContainsFunc(b.Needs, func(need Key) bool { return need.Ref == a.Ref })
				if contains && !needed || (contains || slices.Contains(b.Needs, a.Key)) && a.tier >= b.tier {
					t.Fatalf("%v does not precede, or is not needed by, %v", a, b)
				}
			}
		}
	})
}

func TestTheOrderOfTheRenderDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		objects := anyObjects.Draw(t, "objects")
		describe := func(objects []Object) (lines []string) {
			for _, s := range flatten(Stages(objects, Operation{ID: "op"}, syncPhases...)) {
				lines = append(lines, fmt.Sprint(s.Key, s.Needs, s.stage, s.tier))
			}
			return lines
		}
		if a, b := describe(objects), describe(rapid.Permutation(objects).Draw(t, "shuffled")); !slices.Equal(a, b) {
			t.Fatalf("%q\n%q", a, b)
		}
	})
}

func TestGeneratedNamesAreValidDistinctAndFollowFromTheOperation(t *testing.T) {
	prefixes := rapid.OneOf(rapid.Just("step-"), rapid.StringMatching(`[a-z][a-z0-9-]{0,70}`), rapid.StringMatching(`x{54}[a-c]{1,9}`))
	rapid.Check(t, func(t *rapid.T) {
		var hooks []Object
		for _, prefix := range rapid.SliceOfN(prefixes, 1, 8).Draw(t, "prefixes") {
			hooks = append(hooks, Object{Ref: v1alpha1.ObjectRef{Group: "batch", Kind: "Job"}, GenerateName: prefix,
				Directives: directive.Directives{Hook: true, Phases: syncPhases[:2]}})
		}
		names := map[string]bool{}
		for _, operation := range []string{"one", "two", "one"} {
			for _, s := range flatten(Stages(hooks, Operation{ID: operation}, syncPhases...)) {
				if problems := validation.IsDNS1123Label(s.Ref.Name); len(problems) > 0 {
					t.Fatalf("%s: %s", s.Ref.Name, strings.Join(problems, "; "))
				}
				names[s.Ref.Name] = true
			}
		}
		if want := len(hooks) * 2 * 2; len(names) != want {
			t.Fatalf("got %d names for two phases of two operations, want %d", len(names), want)
		}
	})
}

func TestAHookGivesWayToTheOrdinaryObjectOfItsName(t *testing.T) {
	ref := v1alpha1.ObjectRef{Kind: "ServiceAccount", Namespace: "shop", Name: "web"}
	hook := Object{Ref: ref, Directives: directive.Directives{Hook: true, Phases: syncPhases[:1]}}
	job := Object{Ref: v1alpha1.ObjectRef{Group: "batch", Kind: "Job", Namespace: "shop", Name: "migrate"}, Directives: hook.Directives}
	steps := flatten(Stages([]Object{{Ref: ref}, hook, job}, Operation{ID: "op"}, syncPhases...))
	if len(steps) != 2 || steps[0].Object != 0 || steps[0].stage != steps[1].stage {
		t.Fatalf("want the ordinary object in the hook's place, before the Job: %+v", steps)
	}
}

func TestRemovalReversesTheWavesAndEndsWithContainers(t *testing.T) {
	anyDoomed := rapid.Custom(func(t *rapid.T) Doomed {
		return Doomed{anyRef.Draw(t, "ref"), rapid.IntRange(-2, 2).Draw(t, "wave"), rapid.Bool().Draw(t, "last"), rapid.Bool().Draw(t, "operator")}
	})
	rapid.Check(t, func(t *rapid.T) {
		doomed := rapid.SliceOf(anyDoomed).Draw(t, "doomed")
		batchOf, count := map[int]int{}, 0
		for n, batch := range Removal(doomed) {
			for _, i := range batch.Objects {
				batchOf[i] = n
				count++
			}
		}
		if count != len(doomed) || len(batchOf) != len(doomed) {
			t.Fatalf("%d deletions of %d objects, want %d", count, len(batchOf), len(doomed))
		}
		for i, a := range doomed {
			for j, b := range doomed {
				alike := a.Last == b.Last && a.Operator == b.Operator && !IsContainer(b.Ref)
				before := IsContainer(b.Ref) || !a.Operator && (b.Operator || !a.Last && b.Last) || alike && a.Wave > b.Wave ||
					alike && a.Wave == b.Wave && a.Ref.Kind == "Widget" && b.Ref.Kind == "Deployment"
				if !IsContainer(a.Ref) && before && batchOf[i] >= batchOf[j] {
					t.Fatalf("%v is not deleted before %v", a, b)
				}
			}
		}
	})
}
