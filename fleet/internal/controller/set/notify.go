package set

import (
	"fmt"
	"net/url"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/notify"
)

func (r *runner) newOutbox() *notify.Outbox {
	outbox := &notify.Outbox{Secrets: r.client, Allow: r.mayNotify, Revisions: r.revisionsOf, Now: r.Hub.Now, Log: r.log}
	if r.claim.Key.Namespace == r.Hub.Namespace {
		outbox.Secrets = r.Hub.Cache
	}
	return outbox
}

// mayNotify holds a team's receivers to its project's hosts. The others are the operator's.
func (c *Controller) mayNotify(set *v1alpha1.FleetSet, receiver *url.URL) error {
	if set.Namespace == c.Hub.Namespace {
		return nil
	}
	own, err := c.teamProject(set)
	if err == nil && own.Hosts(set.Namespace)(receiver) != nil {
		return fmt.Errorf("project %s does not allow the host of the Secret's url (spec.hosts)", own.Name)
	}
	return err
}

// revisionsOf returns none for a release that cannot be read, which keeps nobody from being told.
func (r *runner) revisionsOf(name string) []v1alpha1.ResolvedRevision {
	if r.releases == nil {
		return nil
	}
	stored, err := r.releases.Get(name)
	if err != nil || stored == nil {
		return nil
	}
	return stored.Resolved(maxRevisions)
}
