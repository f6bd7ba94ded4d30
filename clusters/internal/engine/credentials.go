package engine

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/deletion"
	"flotilla.dev/flotilla/clusters/internal/mark"
)

// credentials finds the Secrets that wait with data: a password that a chart made up cannot be made again.
type credentials struct {
	removal *removal
	// leaving names, for a namespace, an object whose data has begun to wait.
	leaving map[string]v1alpha1.ObjectRef
	// readers holds the app's workloads, present and leaving, by the Secrets that they read. It is made when first needed.
	readers map[v1alpha1.ObjectRef][]*unstructured.Unstructured
}

func newCredentials(r *removal) *credentials {
	return &credentials{removal: r, leaving: map[string]v1alpha1.ObjectRef{}}
}

// note takes in an object that has been settled. Data that has waited since an earlier prune holds no
// further Secret, or each rotated one would wait too.
func (c *credentials) note(left *leftover, before v1alpha1.PendingDeletion) {
	ref := left.entry.ObjectRef
	fresh := before.Awaits != v1alpha1.AwaitsConfirmation || left.facts.Cause == deletion.AppDeletion
	if left.facts.Data != "" && left.verdict.Waits() && fresh && !isSecret(ref) && !isSet(ref) {
		c.leaving[ref.Namespace] = ref
	}
}

func (c *credentials) lossOf(ctx context.Context, secret *leftover) (loss, error) {
	const unlocks = "it may hold the credentials for the data of %s"
	ref := secret.entry.ObjectRef
	if pending := secret.entry.Pending; pending.Awaits == v1alpha1.AwaitsConfirmation {
		return loss{what: pending.Loss}, nil
	}
	if data, ok := c.leaving[ref.Namespace]; ok {
		return loss{what: fmt.Sprintf(unlocks, data)}, nil
	}
	if c.readers == nil {
		c.readers = map[v1alpha1.ObjectRef][]*unstructured.Unstructured{}
		for _, left := range c.removal.doomed {
			c.addReader(left.entry.Namespace, left.live)
		}
		for _, obj := range c.removal.pass.objects {
			if !obj.Hook && secret.facts.Cause == deletion.Prune {
				c.addReader(obj.Ref.Namespace, obj.body)
			}
		}
	}
	switch claim, err := c.removal.claims.mountedBy(ctx, ref.Namespace, c.readers[ref]); {
	case claim != nil:
		return loss{what: fmt.Sprintf(unlocks, mark.Ref(claim))}, nil
	case rejected(err):
		return loss{what: fmt.Sprintf(unlocks, "claims that cannot be listed")}, nil
	default:
		return loss{}, err
	}
}

func (c *credentials) addReader(namespace string, workload *unstructured.Unstructured) {
	if !deletion.HasClaims(workload) {
		return
	}
	for _, name := range deletion.SecretsOf(workload) {
		ref := v1alpha1.ObjectRef{Kind: "Secret", Namespace: namespace, Name: name}
		c.readers[ref] = append(c.readers[ref], workload)
	}
}
