package hub

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

type refusing struct {
	client.Client
	err error
}

func (r refusing) Create(context.Context, client.Object, ...client.CreateOption) error { return r.err }

func TestOnlyAVerdictOnTheProbeShowsThatFlotillaStays(t *testing.T) {
	forbidden := func(why string) *apierrors.StatusError {
		return apierrors.NewForbidden(schema.GroupResource{Resource: "fleetapps"}, "", errors.New(why))
	}
	terminating := forbidden("the namespace is being terminated")
	terminating.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: corev1.NamespaceTerminatingCause}}
	for name, c := range map[string]struct {
		answer                error
		uninstalling, unknown bool
	}{
		"invalid":             {answer: apierrors.NewInvalid(schema.GroupKind{Kind: "FleetApp"}, "probe", nil)},
		"denied by a webhook": {answer: forbidden(`admission webhook "policy" denied the request`)},
		"the namespace goes":  {answer: terminating, uninstalling: true},
		"the CRD goes":        {answer: forbidden("create not allowed while custom resource definition is terminating"), uninstalling: true},
		"the rights are gone": {answer: forbidden(`User "flotilla" cannot create resource "fleetapps"`), unknown: true},
		"a proxy's refusal":   {answer: apierrors.NewBadRequest("no route"), unknown: true},
		"no answer":           {answer: context.DeadlineExceeded, unknown: true},
	} {
		h := &Hub{Namespace: "flotilla", Client: refusing{err: c.answer}}
		if got, err := h.Uninstalling(t.Context(), &v1alpha1.FleetApp{}, "flotilla"); got != c.uninstalling || (err != nil) != c.unknown {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}
