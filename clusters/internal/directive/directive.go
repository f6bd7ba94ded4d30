// Package directive reads the sync options, and the annotations by which Argo CD and Helm say how
// an object is synced.
package directive

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// The annotations that are honoured.
const (
	AnnotationOptions = "argocd.argoproj.io/sync-options"
	AnnotationCompare = "argocd.argoproj.io/compare-options"

	argoHook         = "argocd.argoproj.io/hook"
	argoDeletePolicy = "argocd.argoproj.io/hook-delete-policy"
	argoWave         = "argocd.argoproj.io/sync-wave"
	argoIgnoreHealth = "argocd.argoproj.io/ignore-healthcheck"
	helmHook         = "helm.sh/hook"
	helmDeletePolicy = "helm.sh/hook-delete-policy"
	helmWeight       = "helm.sh/hook-weight"
	helmPolicy       = "helm.sh/resource-policy"
)

// Phase is a part of an operation.
type Phase string

// The phases.
const (
	PreSync    Phase = "PreSync"
	Sync       Phase = "Sync"
	PostSync   Phase = "PostSync"
	SyncFail   Phase = "SyncFail"
	PreDelete  Phase = "PreDelete"
	PostDelete Phase = "PostDelete"
)

// Occasion is a phase of the operations that stand for one of Helm's commands.
type Occasion struct {
	Phase Phase
	Event v1alpha1.HelmEvent
}

// Cleanup is a set of moments at which a hook is deleted.
type Cleanup uint8

// The hook delete policies.
const (
	BeforeCreation Cleanup = 1 << iota
	OnSuccess
	OnFailure
)

var (
	argoPhases = map[string]Phase{
		"PreSync": PreSync, "Sync": Sync, "PostSync": PostSync, "SyncFail": SyncFail,
		"PreDelete": PreDelete, "PostDelete": PostDelete, "Skip": "",
	}
	helmHooks = map[string]Occasion{
		"pre-install": {PreSync, v1alpha1.HelmInstall}, "post-install": {PostSync, v1alpha1.HelmInstall},
		"pre-upgrade": {PreSync, v1alpha1.HelmUpgrade}, "post-upgrade": {PostSync, v1alpha1.HelmUpgrade},
		"pre-rollback": {PreSync, v1alpha1.HelmRollback}, "post-rollback": {PostSync, v1alpha1.HelmRollback},
		"pre-delete": {Phase: PreDelete}, "post-delete": {Phase: PostDelete},
	}
	argoCleanups = map[string]Cleanup{"BeforeHookCreation": BeforeCreation, "HookSucceeded": OnSuccess, "HookFailed": OnFailure}
	helmCleanups = map[string]Cleanup{"before-hook-creation": BeforeCreation, "hook-succeeded": OnSuccess, "hook-failed": OnFailure}
)

// Directives is what an object's annotations ask for.
type Directives struct {
	// Hook is set for all but ordinary objects. A hook without phases is never applied.
	Hook   bool
	Phases []Phase
	// Only, if set, limits a Helm hook's PreSync and PostSync phases to these occasions.
	Only    []Occasion
	Cleanup Cleanup
	Wave    int
	// Options are the object's own sync options. They are known to be valid.
	Options          []string
	IgnoreExtraneous bool
	IgnoreHealth     bool
}

// annotations is read leniently, because Unstructured.GetAnnotations drops all when one is no string.
type annotations map[string]any

func (a annotations) text(key string) string {
	if a[key] == nil {
		return ""
	}
	return strings.TrimSpace(fmt.Sprint(a[key]))
}

func (a annotations) list(key string) []string {
	var items []string
	for item := range strings.SplitSeq(a.text(key), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Of reads an object's annotations. A wrong value in one of Argo CD's is an error; Helm's are as
// forgiving as Helm is, because charts are seldom the user's to fix.
func Of(obj *unstructured.Unstructured) (Directives, error) {
	metadata, _ := obj.Object["metadata"].(map[string]any)
	values, _ := metadata["annotations"].(map[string]any)
	a := annotations(values)
	d := Directives{
		IgnoreExtraneous: slices.Contains(a.list(AnnotationCompare), "IgnoreExtraneous"),
		IgnoreHealth:     a.text(argoIgnoreHealth) == "true",
	}
	for _, read := range []func(annotations) error{d.readPhases, d.readCleanup, d.readWave, d.readOptions} {
		if err := read(a); err != nil {
			return d, err
		}
	}
	return d, nil
}

func (d *Directives) readPhases(a annotations) error {
	add := func(phase Phase) {
		d.Hook = true
		if phase != "" && !slices.Contains(d.Phases, phase) {
			d.Phases = append(d.Phases, phase)
		}
	}
	for _, name := range a.list(argoHook) {
		phase, ok := argoPhases[name]
		if !ok {
			// As an ordinary object it is in every plan, and so stops every sync.
			d.Hook, d.Phases = false, nil
			return fmt.Errorf("annotation %s: unknown hook %q: use one of %s", argoHook, name, names(argoPhases))
		}
		add(phase)
	}
	if d.Hook {
		return nil
	}
	for _, name := range a.list(helmHook) {
		if name == "crd-install" {
			continue
		}
		occasion := helmHooks[strings.ToLower(name)]
		if add(occasion.Phase); occasion.Event != "" {
			d.Only = append(d.Only, occasion)
		}
	}
	return nil
}

// RunsAt reports whether a hook runs in one of its phases at an event. The empty event stands for any.
func (d Directives) RunsAt(phase Phase, event v1alpha1.HelmEvent) bool {
	limited := len(d.Only) > 0 && event != "" && (phase == PreSync || phase == PostSync)
	return !limited || slices.Contains(d.Only, Occasion{phase, event})
}

func (d *Directives) readCleanup(a annotations) error {
	for _, name := range a.list(argoDeletePolicy) {
		moment, ok := argoCleanups[name]
		if !ok {
			return fmt.Errorf("annotation %s: unknown policy %q: use one of %s", argoDeletePolicy, name, names(argoCleanups))
		}
		d.Cleanup |= moment
	}
	for _, name := range a.list(helmDeletePolicy) {
		d.Cleanup |= helmCleanups[strings.ToLower(name)]
	}
	if d.Cleanup == 0 {
		d.Cleanup = BeforeCreation
	}
	return nil
}

func (d *Directives) readWave(a annotations) (err error) {
	text := a.text(argoWave)
	if text == "" {
		d.Wave, _ = strconv.Atoi(a.text(helmWeight))
	} else if d.Wave, err = strconv.Atoi(text); err != nil {
		return fmt.Errorf("annotation %s: %q is not a whole number", argoWave, text)
	}
	return nil
}

func (d *Directives) readOptions(a annotations) error {
	list := a.list(AnnotationOptions)
	if _, err := (Options{}).With(list); err != nil {
		return fmt.Errorf("annotation %s: %w", AnnotationOptions, err)
	}
	if a.text(helmPolicy) == "keep" {
		list = append(list, "Delete=false")
	}
	d.Options = list
	return nil
}

// Over returns the app's options as the object changes them.
func (d Directives) Over(app Options) Options {
	merged, _ := app.With(d.Options) // Of has checked them.
	return merged
}
