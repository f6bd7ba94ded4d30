package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/excerpt"
	"flotilla.dev/flotilla/shard"
)

// Problem is something wrong with an installation.
type Problem struct{ What, Fix string }

// Doctor checks one installation. It writes nothing.
type Doctor struct {
	Client    client.Client
	Namespace string
	// ServiceAccount is the controller's.
	ServiceAccount string
}

// Definitions checks that the hub has this version's CRDs and admission policy.
func (d Doctor) Definitions(ctx context.Context) ([]Problem, error) {
	wanted, err := Definitions()
	if err != nil {
		return nil, err
	}
	const fix = "run flotilla install, or kubectl apply --server-side -f config/crd/"
	var problems []Problem
	for _, want := range wanted {
		live, name := &unstructured.Unstructured{}, want.GetKind()+" "+want.GetName()
		live.SetGroupVersionKind(want.GroupVersionKind())
		switch err := d.Client.Get(ctx, client.ObjectKeyFromObject(want), live); {
		case apierrors.IsNotFound(err):
			problems = append(problems, Problem{name + " is missing", fix})
		case err != nil:
			return nil, err
		case !includes(live.Object["spec"], want.Object["spec"]):
			problems = append(problems, Problem{name + " differs from this version's", fix})
		}
	}
	return problems, nil
}

// includes reports whether live has all that want has. The server adds defaults.
func includes(live, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		for key, value := range want {
			if !includes(fields[key], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := live.([]any)
		return slices.EqualFunc(items, want, includes)
	}
	return fmt.Sprint(live) == fmt.Sprint(want)
}

// Rights checks that the controller's ServiceAccount has every right that the chart grants by default.
func (d Doctor) Rights(ctx context.Context) ([]Problem, error) {
	objects, err := Chart(nil, d.Namespace, nil, []string{"image=unused"})
	if err != nil {
		return nil, err
	}
	var lacking []string
	for _, object := range objects {
		if !strings.HasSuffix(object.GetKind(), "Role") || strings.HasSuffix(object.GetName(), "-teams") {
			continue
		}
		var role rbacv1.Role
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &role); err != nil {
			return nil, err
		}
		for _, rule := range role.Rules {
			for _, resource := range rule.Resources {
				denied, err := d.denied(ctx, role.Namespace, rule, resource)
				if err != nil {
					return nil, err
				}
				if len(denied) > 0 {
					lacking = append(lacking, strings.Join(denied, ", ")+" "+resource)
				}
			}
		}
	}
	if len(lacking) == 0 {
		return nil, nil
	}
	return []Problem{{
		fmt.Sprintf("ServiceAccount %s may not %s", d.ServiceAccount, excerpt.List(lacking, 3)),
		`run flotilla install again, or name the controller's account with --service-account, which is "" for a controller outside the hub`,
	}}, nil
}

// denied asks about all verbs at once, since the hub may be far away.
func (d Doctor) denied(ctx context.Context, namespace string, rule rbacv1.PolicyRule, resource string) ([]string, error) {
	verbs := slices.Clone(rule.Verbs)
	var reviews errgroup.Group
	for i, verb := range rule.Verbs {
		asked := &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: verb, Group: rule.APIGroups[0]}
		asked.Resource, asked.Subresource, _ = strings.Cut(resource, "/")
		if len(rule.ResourceNames) > 0 {
			asked.Name = rule.ResourceNames[0]
		}
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               "system:serviceaccount:" + d.Namespace + ":" + d.ServiceAccount,
			Groups:             []string{"system:serviceaccounts", "system:serviceaccounts:" + d.Namespace, "system:authenticated"},
			ResourceAttributes: asked,
		}}
		reviews.Go(func() error {
			err := d.Client.Create(ctx, review)
			if review.Status.Allowed {
				verbs[i] = ""
			}
			return err
		})
	}
	err := reviews.Wait()
	return slices.DeleteFunc(verbs, func(verb string) bool { return verb == "" }), err
}

// Ring checks the replicas.
func Ring(replicas []shard.Replica) (problems []Problem) {
	if !slices.ContainsFunc(replicas, func(r shard.Replica) bool { return r.State == "Active" }) {
		problems = append(problems, Problem{"no replica is active", "start the controller in this namespace, and read its log"})
	}
	for _, r := range replicas {
		if r.State == "Silent" {
			problems = append(problems, Problem{fmt.Sprintf("replica %s has not renewed its Lease for %d s", r.ID, r.SilentSeconds), "check its pod, and its way to the hub"})
		}
		if r.State == "Active" && len(r.Unheard) > 0 {
			problems = append(problems, Problem{
				fmt.Sprintf("replica %s hears no gossip from %s", r.ID, strings.Join(r.Unheard, ", ")),
				"open the gossip port between the replicas, for TCP and UDP, and check --gossip-advertise",
			})
		}
	}
	return problems
}

// Clusters checks that each cluster is served and connected.
func (d Doctor) Clusters(ctx context.Context) (problems []Problem, err error) {
	var clusters v1alpha1.FleetClusterList
	if err := d.Client.List(ctx, &clusters, client.InNamespace(d.Namespace)); err != nil {
		return nil, err
	}
	var found tally
	for _, cluster := range clusters.Items {
		switch status, name := cluster.Status, cluster.DisplayName(); {
		case status.Owner == "":
			found.add("cluster "+name, "unowned", Problem{"it has no owner", "run flotilla shard why " + name})
		case status.Connection.State != v1alpha1.ConnectionConnected:
			fix := "check its address and credentials; flotilla cluster add renews them"
			if agent := cluster.Spec.Agent; agent != nil {
				fix = "check that its agent runs, and that " + agent.URL + " leads to the controller's --agent-bind"
			}
			found.add("cluster "+name, without(status.Connection.Message, name), Problem{"it is not connected: " + status.Connection.Message, fix})
		}
	}
	return found.problems(), nil
}
