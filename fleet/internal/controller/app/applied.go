package app

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/operation"
)

// maxSealedSpec bounds a spec in the ledger, since the status has to fit in one object. A larger one is
// left out, and the present spec stands in for it.
const maxSealedSpec = 64 << 10

// specCipher encrypts the specs in the ledger. A spec may hold a password, and whoever may write a
// status must not be able to choose what is rendered.
func specCipher(hubKey []byte) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, hubKey, nil, "applied spec 1", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// renderInputs is what of an app its render depends on, besides the revisions.
type renderInputs struct {
	Spec     v1alpha1.FleetAppSpec `json:"spec"`
	Rotation string                `json:"rotation,omitempty"`
}

// sealSpec encrypts the inputs of an app with this spec. It returns "" if they are too large.
func sealSpec(aead cipher.AEAD, app *v1alpha1.FleetApp, spec *v1alpha1.FleetAppSpec) string {
	plain, err := json.Marshal(renderInputs{Rotation: app.Annotations[v1alpha1.AnnotationRotate], Spec: v1alpha1.FleetAppSpec{
		Source: spec.Source, Sources: spec.Sources, Destination: v1alpha1.Destination{Namespace: spec.Destination.Namespace},
		SyncPolicy: spec.SyncPolicy, IgnoreDifferences: spec.IgnoreDifferences,
	}})
	if err != nil || len(plain) > maxSealedSpec {
		return ""
	}
	return base64.RawStdEncoding.EncodeToString(aead.Seal(nil, nil, plain, []byte(app.UID)))
}

// openSpec returns a copy of the app, without its status, that has the sealed inputs if they can be read.
func openSpec(aead cipher.AEAD, app *v1alpha1.FleetApp, sealed string) *v1alpha1.FleetApp {
	then := &v1alpha1.FleetApp{ObjectMeta: *app.ObjectMeta.DeepCopy(), Spec: *app.Spec.DeepCopy()}
	var kept renderInputs
	data, err := base64.RawStdEncoding.DecodeString(sealed)
	if err == nil {
		data, err = aead.Open(nil, nil, data, []byte(app.UID))
	}
	if err == nil && json.Unmarshal(data, &kept) == nil {
		spec := &then.Spec
		spec.Source, spec.Sources, spec.Destination.Namespace = kept.Spec.Source, kept.Spec.Sources, kept.Spec.Destination.Namespace
		spec.SyncPolicy, spec.IgnoreDifferences = kept.Spec.SyncPolicy, kept.Spec.IgnoreDifferences
		metav1.SetMetaDataAnnotation(&then.ObjectMeta, v1alpha1.AnnotationRotate, kept.Rotation)
	}
	return then
}

func appliedRender(p *pass, t *target, number int64) v1alpha1.AppliedRender {
	return v1alpha1.AppliedRender{
		Output: t.Output, Operation: number, Pins: t.pins, PinsOf: p.pinsOf, Spec: sealSpec(p.session.controller.specs, p.app, t.spec),
	}
}

// noteDeployed keeps the record of the deployed render on the newest sources that give it. The
// earlier ones may go away.
func noteDeployed(p *pass) {
	t, ledger := p.target, &p.progress.Ledger
	if t == nil || t.Output != ledger.Deployed || !selfHeals(&p.app.Spec) {
		return
	}
	if len(ledger.Applied) != 1 || ledger.Applied[0].Output != t.Output || !sameSources(ledger.Applied[0], p.pinsOf, t.pins) {
		ledger.Applied = []v1alpha1.AppliedRender{appliedRender(p, t, 0)}
	}
}

func sameSources(r v1alpha1.AppliedRender, pinsOf string, pins []string) bool {
	return r.PinsOf == pinsOf && slices.Equal(r.Pins, pins)
}

// noteApplying records the render of an operation that has just begun. before is the status until then.
func noteApplying(p *pass, t *target, before *v1alpha1.FleetAppStatus) {
	if !selfHeals(&p.app.Spec) {
		return
	}
	renders := before.Ledger.Applied
	if len(renders) == 0 && before.Ledger.Deployed != "" {
		// It was deployed with no record. If only the revisions have changed since, the present spec gives it.
		renders = []v1alpha1.AppliedRender{{Output: before.Ledger.Deployed, Pins: before.Ledger.SyncedPins}}
	}
	p.progress.Ledger.Applied = operation.Applying(renders, appliedRender(p, t, p.progress.OperationState.Number), before.OperationState)
}

// earlierRenders holds the jobs that render again what is on record as applied, by its output.
type earlierRenders map[string]*earlierRender

type earlierRender struct {
	// app has the spec of the record, over the present spec that over points to.
	app  *v1alpha1.FleetApp
	over *v1alpha1.FleetAppSpec
	job  job[renderKey, *target]
}

// keep forgets all renders but these.
func (e earlierRenders) keep(wanted []v1alpha1.AppliedRender) {
	for output, r := range e {
		if !slices.ContainsFunc(wanted, func(w v1alpha1.AppliedRender) bool { return w.Output == output }) {
			r.job.drop()
			delete(e, output)
		}
	}
}

// wantedRenders returns the records, besides that of the shown render, to which objects are now to be
// repaired. There are none while a change is on its usual way, so that it costs no second render.
func wantedRenders(p *pass) []v1alpha1.AppliedRender {
	shown, op := p.found.shown, p.progress.OperationState
	wanted := slices.DeleteFunc(slices.Clone(p.progress.Ledger.Applied), func(r v1alpha1.AppliedRender) bool {
		return shown != nil && r.Output == shown.Output
	})
	switch {
	case len(wanted) == 0:
	case operation.Active(&p.progress):
		if due := op.StartedAt.Add(patience); op.RetryCount == 0 && p.now().Before(due) {
			p.wakeAt(due)
			return nil
		}
	case shown == nil && p.broken == nil && p.inadmissible == nil && len(wanted) == 1:
		return nil
	}
	return wanted
}

// earlierTargets returns those of the wanted renders that are ready. One that comes out differently
// does no harm: an object is repaired only to the very manifest that was applied to it.
func earlierTargets(ctx context.Context, p *pass) []*target {
	wanted := wantedRenders(p)
	p.earlier.keep(wanted)
	var ready []*target
	for _, record := range wanted {
		r := p.earlier[record.Output]
		if r == nil {
			if r = new(earlierRender); p.earlier == nil {
				p.earlier = earlierRenders{}
			}
			p.earlier[record.Output] = r
		}
		if r.over != p.spec {
			r.over, r.app = p.spec, openSpec(p.session.controller.specs, p.app, record.Spec)
			if p.inadmissible == nil {
				r.app.Spec.IgnoreDifferences = p.spec.IgnoreDifferences
			}
		}
		if len(record.Pins) != len(r.app.Spec.AllSources()) {
			continue
		}
		key := renderKey{spec: &r.app.Spec, pins: strings.Join(record.Pins, "\n")}
		if t, err := r.job.get(p.jobs, key, renderEarlier(p, r.app, record.Pins)); err == nil {
			ready = append(ready, t)
		} else if !errors.Is(err, errPending) {
			p.log().Debug("cannot render what an app last applied, so only its other objects are repaired", "error", err)
		}
	}
	return ready
}

func renderEarlier(p *pass, app *v1alpha1.FleetApp, pins []string) func(context.Context) (*target, error) {
	s, subject := p.session, p.clusterApp(nil, nil)
	subject.Spec, subject.Inventory = &app.Spec, slices.Clone(subject.Inventory)
	return completion{
		hub: s.Hub, key: s.controller.hub.DigestKey, renderer: s.controller.renderer, cluster: s.Cluster, subject: subject,
		app: app, ledger: p.progress.Ledger, pins: pins, caps: *s.capabilities(s.state()),
	}.target
}
