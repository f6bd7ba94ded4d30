package fleet

import (
	"context"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/suspension"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

// Resumption is what resuming would lift, and what flotilla would then write. Its Do resumes.
type Resumption = suspension.Resumption

// DraftSuspension returns the FleetSuspension for c's user to create. It refuses a name that nothing has.
func DraftSuspension(ctx context.Context, c client.Client, namespace string, spec v1alpha1.FleetSuspensionSpec) (*v1alpha1.FleetSuspension, error) {
	return suspension.Draft(ctx, c, namespace, spec)
}

// AwaitSuspension returns nil once every running replica has confirmed a suspension, and else why that is not known.
func AwaitSuspension(ctx context.Context, config *rest.Config, c client.Reader, s *v1alpha1.FleetSuspension) error {
	return suspension.Await(ctx, config, c, s)
}

// DescribeSuspension says what is suspended, by whom, for how long and why.
func DescribeSuspension(s *v1alpha1.FleetSuspension) string { return suspension.Describe(s) }

// PlanResumption reads what resuming a scope would do. It fails if the scope is not suspended.
func PlanResumption(ctx context.Context, c client.Client, namespace string, scope v1alpha1.SuspensionScope) (*Resumption, error) {
	return suspension.Plan(ctx, c, namespace, scope)
}

// RefreshAndPlanResumption is PlanResumption after all that the scope covers has read its sources. That takes a running replica.
func RefreshAndPlanResumption(ctx context.Context, c client.Client, namespace string, scope v1alpha1.SuspensionScope) (*Resumption, error) {
	return suspension.RefreshAndPlan(ctx, c, namespace, scope)
}

// UserOf returns the name by which the hub knows a client.
func UserOf(ctx context.Context, c client.Client) (string, error) { return hub.UserOf(ctx, c) }
