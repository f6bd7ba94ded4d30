package fleet

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
)

// SetOf reads an app's set. It is nil if there is none, or if the user may not read it.
func SetOf(ctx context.Context, c client.Reader, app *v1alpha1.FleetApp) *v1alpha1.FleetSet {
	set, name := &v1alpha1.FleetSet{}, v1alpha1.SetOf(app)
	if name == "" || c.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: name}, set) != nil {
		return nil
	}
	return set
}

// CurrentStatus returns an app's status with the release and the revisions of its set, if those change
// nothing for the app. set may be nil.
func CurrentStatus(app *v1alpha1.FleetApp, set *v1alpha1.FleetSet) v1alpha1.FleetAppStatus {
	return decide.CurrentStatus(app, set)
}

// ReleaseRevisions returns those of a set's release, if that gives the app what it has. set may be nil.
func ReleaseRevisions(app *v1alpha1.FleetApp, set *v1alpha1.FleetSet) []string {
	return decide.ReleaseRevisions(app, set)
}

// WithoutSetRevisions returns a request without the revisions at which a set gives its app just what it has. set may be nil.
func WithoutSetRevisions(app *v1alpha1.FleetApp, set *v1alpha1.FleetSet, request v1alpha1.Operation) v1alpha1.Operation {
	return decide.WithoutSetRevisions(app, set, request)
}

// ShowCurrent gives copies of one namespace's apps their CurrentStatus, if the user may list their sets.
func ShowCurrent(ctx context.Context, c client.Reader, apps []v1alpha1.FleetApp) {
	var list v1alpha1.FleetSetList
	if len(apps) == 0 || c.List(ctx, &list, client.InNamespace(apps[0].Namespace)) != nil {
		return
	}
	sets := map[string]*v1alpha1.FleetSet{}
	for i := range list.Items {
		sets[list.Items[i].Name] = &list.Items[i]
	}
	for i := range apps {
		apps[i].Status = CurrentStatus(&apps[i], sets[v1alpha1.SetOf(&apps[i])])
	}
}
