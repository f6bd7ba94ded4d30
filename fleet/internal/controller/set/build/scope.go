package build

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// Scope holds sets to their projects.
type Scope struct {
	// Namespace is the controller's.
	Namespace string
	Projects  *project.Projects
}

// IsTeams reports whether a set is a team's, and not the operator's.
func (s Scope) IsTeams(set *v1alpha1.FleetSet) bool { return set.Namespace != s.Namespace }

// Team returns the one project of a team's set.
func (s Scope) Team(set *v1alpha1.FleetSet) (*project.Project, error) {
	name := generator.Project(set)
	if name == "" {
		return nil, errors.New("spec.template.spec.project: outside the controller's namespace a set must name its project, and not template it")
	}
	return s.Projects.Find(set.Namespace, name)
}

// Hosts returns the check of the URLs that a set may ask on behalf of some projects.
func (s Scope) Hosts(namespace string, projects ...string) func(*url.URL) error {
	return func(u *url.URL) error {
		for _, name := range projects {
			own, err := s.Projects.Find(namespace, name)
			if err == nil {
				err = own.Hosts(namespace)(u)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// MayNotify holds a team's receivers to its project's hosts. The others are the operator's.
func (s Scope) MayNotify(set *v1alpha1.FleetSet, receiver *url.URL) error {
	if !s.IsTeams(set) {
		return nil
	}
	own, err := s.Team(set)
	if err == nil && own.Hosts(set.Namespace)(receiver) != nil {
		return fmt.Errorf("project %s does not allow the host of the Secret's url (spec.hosts)", own.Name)
	}
	return err
}

// admit returns the check that keeps a team's set to its one project. It also guards stored
// releases, which may be of a project that the namespace has since lost.
func (s Scope) admit(set *v1alpha1.FleetSet) func(project string) error {
	return func(used string) error {
		if !s.IsTeams(set) {
			return nil
		}
		own, err := s.Team(set)
		if used = cmp.Or(used, v1alpha1.DefaultProject); err == nil && used != own.Name {
			return fmt.Errorf("spec.project is %q, but outside the controller's namespace all of a set's apps are of the project that spec.template names, %q", used, own.Name)
		}
		return err
	}
}
