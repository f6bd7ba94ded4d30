package project

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// catalog holds the projects at one moment, by name.
type catalog map[string]*Project

// readCatalog keeps the entries of before that have not changed, so that their address tells.
func readCatalog(ctx context.Context, reader client.Reader, controllerNamespace string, before catalog) (catalog, error) {
	var projects v1alpha1.FleetProjectList
	if err := reader.List(ctx, &projects, client.InNamespace(controllerNamespace)); err != nil {
		return nil, fmt.Errorf("list the FleetProjects of namespace %s: %w", controllerNamespace, err)
	}
	var secrets corev1.SecretList
	if err := reader.List(ctx, &secrets, client.InNamespace(controllerNamespace), client.MatchingLabels{v1alpha1.LabelArgoSecretType: v1alpha1.SecretTypeRepository}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("list the repository Secrets of namespace %s: %w", controllerNamespace, err)
	}
	ownRepos := map[string][]string{}
	for i := range secrets.Items {
		data := secrets.Items[i].Data
		if name := strings.TrimSpace(string(data["project"])); name != "" {
			ownRepos[name] = append(ownRepos[name], spellRepo(string(data["url"])))
		}
	}
	specs := map[string]v1alpha1.FleetProjectSpec{v1alpha1.DefaultProject: everything}
	for i := range projects.Items {
		specs[projects.Items[i].Name] = projects.Items[i].Spec
	}
	all := catalog{}
	for name, spec := range specs {
		slices.Sort(ownRepos[name])
		if old := before[name]; old != nil && reflect.DeepEqual(old.spec, spec) && slices.Equal(old.ownRepos, ownRepos[name]) {
			all[name] = old
		} else {
			all[name] = compile(controllerNamespace, name, spec, ownRepos[name])
		}
	}
	return all, nil
}

// find returns a project for use from a namespace. A team is not told which projects exist.
func (c catalog) find(controllerNamespace, namespace, name string) (*Project, error) {
	switch p := c[name]; {
	case p == nil && namespace == controllerNamespace:
		return nil, refuse("project %q does not exist: create a FleetProject of that name in namespace %s", name, controllerNamespace)
	case p == nil || !p.admits(namespace):
		return nil, refuse("no project %q admits namespace %s (spec.sourceNamespaces)", name, namespace)
	case p.invalid != nil:
		return nil, refuse("project %s is invalid, and allows nothing: %w", name, p.invalid)
	default:
		return p, nil
	}
}
