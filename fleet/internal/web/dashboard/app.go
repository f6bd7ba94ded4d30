package dashboard

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/apprequest"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/signin"
	"flotilla.dev/flotilla/fleet/internal/web/dashboard/view"
)

// Deletions are those that an app has put off, with all that would go with them.
type Deletions struct {
	Objects []apprequest.Unwanted `json:"objects"`
}

func (d *dashboard) app(c call) (view.App, error) {
	key, w, err := d.open(c, resourceApps)
	if err != nil {
		return view.App{}, err
	}
	app, _, err := d.whole(c.Context(), key)
	if err != nil {
		return view.App{}, err
	}
	var may view.AppRights
	err = askRights(c, map[*bool]signin.Right{
		&may.Sync: {Verb: "patch", Resource: resourceApps, Namespace: key.Namespace, Name: key.Name},
		&may.Tree: rightTo(key, v1alpha1.SubresourceTree), &may.Diff: rightTo(key, v1alpha1.SubresourceDiff),
		&may.Manifest: rightTo(key, v1alpha1.SubresourceManifest), &may.Logs: rightTo(key, v1alpha1.SubresourceLogs),
		&may.Restart: rightTo(key, v1alpha1.SubresourceRestart),
	})
	return w.App(app, may), err
}

// whole returns an app with all of its status, and the cluster that it is on, which may be nil.
func (d *dashboard) whole(ctx context.Context, key types.NamespacedName) (app *v1alpha1.FleetApp, cluster *v1alpha1.FleetCluster, err error) {
	summary, cluster, err := d.find(ctx, key)
	if err != nil {
		return nil, nil, err
	}
	switch app, err = d.Apps.Whole(ctx, summary); {
	case apierrors.IsNotFound(err):
		return nil, nil, absent("FleetApp", key)
	case err != nil:
		return nil, nil, unreadable(key, err)
	}
	return app, cluster, nil
}

// ownApp reads the app in the path as the user, and so as the hub has it now.
func (d *dashboard) ownApp(c call) (*v1alpha1.FleetApp, error) {
	key, err := d.key(c, resourceApps)
	if err != nil {
		return nil, err
	}
	if _, _, err := d.find(c.Context(), key); err != nil {
		return nil, err
	}
	return apprequest.Get(c.Context(), c.user.Client, key)
}

func (d *dashboard) deletions(c call) (Deletions, error) {
	app, err := d.ownApp(c)
	if err != nil {
		return Deletions{}, err
	}
	answers, err := apprequest.Choice{}.Answers(c.Context(), c.user.Client, []v1alpha1.FleetApp{*app})
	all := Deletions{Objects: []apprequest.Unwanted{}}
	for _, answer := range answers {
		all.Objects = append(all.Objects, answer.Objects...)
	}
	return all, err
}

// actOnApp writes as the user, so the hub authorises it and logs it.
func (d *dashboard) actOnApp(c call) (Outcome, error) {
	app, err := d.ownApp(c)
	if err != nil {
		return Outcome{}, err
	}
	r, err := decode[view.AppRequest](c.Request)
	if err != nil {
		return Outcome{}, err
	}
	ctx, hub := c.Context(), c.user.Client
	switch r.Action {
	case view.AppSync, view.AppRetry:
		var request v1alpha1.Operation
		if request, err = r.Operation(app); err == nil {
			_, err = apprequest.Sync(ctx, hub, types.NamespacedName{Namespace: app.Namespace, Name: app.Name}, request)
		}
	case view.AppTerminate:
		if err = r.CheckOperation(app); err == nil {
			_, err = apprequest.Terminate(ctx, hub, app)
		}
	case view.AppRefresh:
		err = apprequest.Refresh(ctx, hub, app)
	case view.AppConfirm:
		err = confirmShown(c, app, r.Deletions)
	default:
		err = apierrors.NewBadRequest(fmt.Sprintf("action must be one of %v", view.AppActions))
	}
	return outcomeOf(err)
}

// confirmShown confirms nothing unless the user has seen all that would go.
func confirmShown(c call, app *v1alpha1.FleetApp, shown []string) error {
	var choice apprequest.Choice
	answers, err := choice.Answers(c.Context(), c.user.Client, []v1alpha1.FleetApp{*app})
	if err != nil {
		return err
	}
	if len(answers) == 0 {
		return errors.New("no deletion waits any longer")
	}
	for _, answer := range answers {
		for _, object := range answer.Objects {
			if object.ID != "" && !slices.Contains(shown, object.ID) {
				return fmt.Errorf("nothing was confirmed, because %s of app %s has come to wait since: look again", object.Object, object.App)
			}
		}
	}
	return choice.Send(c.Context(), c.user.Client, answers)
}

// outcomeOf tells the hub's errors from flotilla's refusals.
func outcomeOf(err error) (Outcome, error) {
	_, fromHub := errors.AsType[*apierrors.StatusError](err)
	switch {
	case err == nil:
		return Outcome{Result: resultDone}, nil
	case fromHub:
		return Outcome{}, err
	case errors.Is(err, apprequest.ErrNotRefreshed):
		return Outcome{Result: resultPending, Message: err.Error()}, nil
	}
	return Outcome{Result: resultRefused, Message: err.Error()}, nil
}
