package desired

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

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/job"
	"flotilla.dev/flotilla/fleet/internal/controller/app/refs"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/render/build"
)

// Target is a render, and what it takes to complete, keep and store its objects.
type Target struct {
	decide.Render
	// secrets holds what the render has decrypted or made up, and the values of a plugin's Secrets.
	secrets   []string
	decrypted bool
	// varying holds the indexes of the objects that no second render would repeat, and looksUp says that
	// a chart calls lookup. Both describe the render with no cluster, which a Completion makes whole.
	varying       []int
	varyingFields map[int][][]string
	looksUp       bool
	// hasPlugin says that a plugin renders a source, which only that completion adds.
	hasPlugin bool
	// varyingKey names the copy on the hub of what that completion changes.
	varyingKey string
	// outputWithoutLookups is the Output that a render had while lookup found nothing.
	outputWithoutLookups string
	// origin says where Objects come from. draft is set if they are a draft's, and readFor is why the cluster was read.
	origin     origin
	draft      *draft
	readFor    readCause
	completing job.Job[readCause, *Target]
	// stored is where Objects are between reconciles, during which they may be nil.
	stored *location
}

type origin int

const (
	// offline objects are those of the render with no cluster. They are complete unless the Target varies.
	offline origin = iota
	drafted
	keptOnHub
)

// renderTarget renders an app. key keys the digests, which are shown in the status and cover secrets.
func renderTarget(ctx context.Context, r *render.Renderer, key []byte, app *v1alpha1.FleetApp, pins []string, caps render.Capabilities) (*Target, error) {
	result, err := r.RenderBuiltIn(ctx, app, pins, caps)
	if failure, ok := errors.AsType[*render.LookupError](err); ok {
		result = failure.Result
	} else if err != nil {
		return nil, err
	}
	if err := decide.CheckSize(result.Objects, app.Spec.Destination.Namespace); err != nil {
		return nil, err
	}
	// The mask must not keep the objects in memory.
	secrets := slices.Clip(result.Decrypted())
	mask := func(text string) string { return build.Redact(text, secrets) }
	t := &Target{varying: result.Varying, varyingFields: result.VaryingFields, looksUp: result.LooksUp, hasPlugin: result.LacksPlugin, Render: decide.Render{
		Spec: app.Spec.DeepCopy(), Pins: pins, Objects: result.Objects, Refs: refs.Of(result.Objects, app.Spec.Destination.Namespace),
		Warning: mask(strings.Join(result.Warnings, "; ")), Mask: mask, EmptySources: result.EmptySources,
		BlankFiles: result.BlankFiles, Adapter: result.Adapter, Ignored: result.Ignored,
	}}
	t.secrets, t.decrypted = secrets, len(secrets) > 0
	if err := t.identify(key, result.Inputs, app.Annotations[v1alpha1.AnnotationRotate]); err != nil {
		return nil, fmt.Errorf("digest the render: %w", err)
	}
	return t, nil
}

// Plain returns the render of t, or nil if t is.
func (t *Target) Plain() *decide.Render {
	if t == nil {
		return nil
	}
	return &t.Render
}

// of reports whether t, which may be nil, is a render of this very spec.
func (t *Target) of(spec *v1alpha1.FleetAppSpec) bool { return t != nil && t.Spec == spec }

// reuse takes the objects of an equal render, because the cluster remembers what it derives from
// objects by their address. last may be nil.
func (t *Target) reuse(last *Target) {
	if last == nil || t.hasPlugin || last.Output != t.Output || t.origin != offline || t.varies() && last.origin != keptOnHub {
		return
	}
	t.Objects, t.Refs, t.stored = last.Objects, last.Refs, last.stored
	if t.varies() {
		t.origin, t.Mask, t.secrets, t.readFor = keptOnHub, last.Mask, last.secrets, last.readFor
	}
}

// digested is all that a Target's digests are made of. A field that is added must be left out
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

func (t *Target) identify(key []byte, files, rotation string) (err error) {
	inputs := digested{Namespace: t.Spec.Destination.Namespace, Ignored: t.Spec.IgnoreDifferences}
	if policy := t.Spec.SyncPolicy; policy != nil {
		inputs.Options, inputs.Metadata = policy.SyncOptions, policy.ManagedNamespaceMetadata
	}
	output := inputs

	inputs.Files, inputs.Rotation = files, rotation
	if t.Spec.Release != nil {
		inputs.Release = t.Spec.Release.Digest
	}
	if automation := t.Spec.SyncPolicy.Automation(); automation != nil {
		inputs.Prune, inputs.AllowEmpty = automation.Prune, automation.AllowEmpty
	}
	if t.Inputs, err = digest(key, inputs); err != nil {
		return err
	}

	// Objects that vary stand for the inputs that made them. The cluster's APIs are left out, so that
	// installing a CRD rotates nobody's password.
	varying := digested{Namespace: t.Spec.Destination.Namespace, Files: files, Rotation: rotation}
	for i, obj := range t.Objects {
		if slices.Contains(t.varying, i) {
			varying.Varying = append(varying.Varying, obj.GetAPIVersion()+" "+obj.GetKind())
		} else {
			output.Objects = append(output.Objects, obj.Object)
		}
	}
	if t.looksUp && len(t.varying) == 0 && !t.hasPlugin {
		if t.outputWithoutLookups, err = digest(key, output); err != nil {
			return err
		}
	}
	if t.varies() {
		if t.varyingKey, err = digest(key, varying); err != nil {
			return err
		}
	}
	if len(t.varying) > 0 || t.looksUp {
		output.Varying = []string{t.varyingKey}
	}
	t.Output, err = digest(key, output)
	return err
}

// varies reports whether the objects depend on more than the sources and the cluster's APIs.
func (t *Target) varies() bool { return len(t.varying) > 0 || t.looksUp || t.hasPlugin }

// deployedWithoutLookups reports whether these very inputs were deployed by a version whose lookups found
// nothing. That render stands until they change, so that an upgrade starts no operation.
func (t *Target) deployedWithoutLookups(ledger v1alpha1.Ledger) bool {
	return ledger.Deployed != "" && ledger.Deployed == t.outputWithoutLookups && (ledger.RenderedFrom == t.Inputs || ledger.Attempted == t.Inputs)
}

func digest[T digested | []v1alpha1.Source](key []byte, value T) (string, error) {
	mac := hmac.New(sha256.New, key)
	if err := json.NewEncoder(mac).Encode(value); err != nil {
		return "", err
	}
	return hex.EncodeToString(mac.Sum(nil)[:12]), nil
}
