package app

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
	"flotilla.dev/flotilla/fleet/internal/render"
)

// target is one spec rendered at one set of revisions.
type target struct {
	operation.Digests
	spec      *v1alpha1.FleetAppSpec
	pins      []string
	objects   []*unstructured.Unstructured
	footprint footprint
	// emptySources holds the indexes of the sources that give no objects.
	emptySources []int
	warning      string
	mask         func(string) string
	// varying holds the indexes of the objects that no second render would repeat, and looksUp says that
	// a chart calls lookup. Both describe the render with no cluster, which a completion makes whole.
	varying       []int
	varyingFields map[int][][]string
	looksUp       bool
	// varyingKey names the copy on the hub of what that completion changes.
	varyingKey string
	// outputWithoutLookups is the Output that a render had while lookup found nothing.
	outputWithoutLookups string
	// complete says that objects are those to deploy. They are then either kept, or a draft made on that occasion.
	complete, kept bool
	draft          *draft
	occasion       occasion
	completing     job[occasion, *target]
	// place is where objects rest. Between passes they may be nil: see shelf.
	place *place
}

// renderTarget renders an app. key keys the digests, which are shown in the status and cover secrets.
func renderTarget(ctx context.Context, r *render.Renderer, key []byte, app *v1alpha1.FleetApp, pins []string, caps render.Capabilities) (*target, error) {
	result, err := r.Render(ctx, app, pins, caps)
	if failure, ok := errors.AsType[*render.LookupError](err); ok {
		result = &render.Result{Inputs: failure.Inputs, LooksUp: true}
	} else if err != nil {
		return nil, err
	}
	if err := checkSize(result.Objects, app.Spec.Destination.Namespace); err != nil {
		return nil, err
	}
	// The mask must not keep the objects in memory.
	masks := *result
	masks.Objects = nil
	t := &target{
		spec: app.Spec.DeepCopy(), pins: pins, objects: result.Objects, varying: result.Varying, varyingFields: result.VaryingFields,
		looksUp: result.LooksUp, footprint: footprintOf(result.Objects, app.Spec.Destination.Namespace),
		warning: result.Redact(strings.Join(result.Warnings, "; ")), mask: masks.Redact, emptySources: result.EmptySources,
	}
	if err := t.identify(key, result.Inputs, app.Annotations[v1alpha1.AnnotationRotate]); err != nil {
		return nil, fmt.Errorf("digest the render: %w", err)
	}
	return t, nil
}

// digested is all that a target's digests are made of. A field that is added must be left out
// while it is empty, or an upgrade would sync every app.
type digested struct {
	Namespace  string                      `json:"namespace,omitempty"`
	Options    []string                    `json:"options,omitempty"`
	Metadata   *v1alpha1.NamespaceMetadata `json:"metadata,omitempty"`
	Ignored    []v1alpha1.IgnoreDifference `json:"ignored,omitempty"`
	Files      string                      `json:"files,omitempty"`
	Release    string                      `json:"release,omitempty"`
	Prune      bool                        `json:"prune,omitempty"`
	AllowEmpty bool                        `json:"allowEmpty,omitempty"`
	Rotation   string                      `json:"rotation,omitempty"`
	Varying    []string                    `json:"varying,omitempty"`
	Objects    []map[string]any            `json:"objects,omitempty"`
}

func (t *target) identify(key []byte, files, rotation string) (err error) {
	inputs := digested{Namespace: t.spec.Destination.Namespace, Ignored: t.spec.IgnoreDifferences}
	if policy := t.spec.SyncPolicy; policy != nil {
		inputs.Options, inputs.Metadata = policy.SyncOptions, policy.ManagedNamespaceMetadata
	}
	output := inputs

	inputs.Files, inputs.Rotation = files, rotation
	if t.spec.Release != nil {
		inputs.Release = t.spec.Release.Digest
	}
	if automation := t.spec.SyncPolicy.Automation(); automation != nil {
		inputs.Prune, inputs.AllowEmpty = automation.Prune, automation.AllowEmpty
	}
	if t.Inputs, err = digest(key, inputs); err != nil {
		return err
	}

	// Objects that vary stand for the inputs that made them. The cluster's APIs are left out, so that
	// installing a CRD rotates nobody's password.
	varying := digested{Namespace: t.spec.Destination.Namespace, Files: files, Rotation: rotation}
	for i, obj := range t.objects {
		if slices.Contains(t.varying, i) {
			varying.Varying = append(varying.Varying, obj.GetAPIVersion()+" "+obj.GetKind())
		} else {
			output.Objects = append(output.Objects, obj.Object)
		}
	}
	if t.looksUp && len(t.varying) == 0 {
		if t.outputWithoutLookups, err = digest(key, output); err != nil {
			return err
		}
	}
	if t.varies() {
		if t.varyingKey, err = digest(key, varying); err != nil {
			return err
		}
		output.Varying = []string{t.varyingKey}
	}
	t.Output, err = digest(key, output)
	return err
}

// varies reports whether the objects depend on more than the sources and the cluster's APIs.
func (t *target) varies() bool { return len(t.varying) > 0 || t.looksUp }

// deployedWithoutLookups reports whether these very inputs were deployed by a version whose lookups found
// nothing. That render stands until they change, so that an upgrade starts no operation.
func (t *target) deployedWithoutLookups(ledger v1alpha1.Ledger) bool {
	return ledger.Deployed != "" && ledger.Deployed == t.outputWithoutLookups && (ledger.RenderedFrom == t.Inputs || ledger.Attempted == t.Inputs)
}

func digest[T digested | []v1alpha1.Source](key []byte, value T) (string, error) {
	mac := hmac.New(sha256.New, key)
	if err := json.NewEncoder(mac).Encode(value); err != nil {
		return "", err
	}
	return hex.EncodeToString(mac.Sum(nil)[:12]), nil
}

// hasDeleteHooks looks for Argo CD's PreDelete and PostDelete, and Helm's pre-delete and post-delete.
func (t *target) hasDeleteHooks() bool {
	return slices.ContainsFunc(t.objects, func(obj *unstructured.Unstructured) bool {
		annotations := obj.GetAnnotations()
		return strings.Contains(strings.ToLower(annotations["argocd.argoproj.io/hook"]+annotations["helm.sh/hook"]), "delete")
	})
}

// redact masks secret values in what a cluster says about the objects. t may be nil.
func (t *target) redact(text string) string {
	if t == nil || t.mask == nil || text == "" {
		return text
	}
	return t.mask(text)
}
