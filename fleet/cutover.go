package fleet

import (
	"context"

	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/fleet/internal/admin/argocd"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
)

// CutoverOptions say which cluster changes hands, and between whom.
type CutoverOptions struct {
	// Hub and ArgoCD reach the clusters in which the two run, and the namespaces are theirs.
	Hub, ArgoCD                *rest.Config
	Namespace, ArgoCDNamespace string
	Cluster                    string
	// Back hands the cluster to Argo CD.
	Back bool
	// Force goes on in spite of what the checks find, and DryRun stops after them.
	Force, DryRun bool
	// Progress is told of each step, in a sentence. It may be nil.
	Progress func(string)
}

// Cutover hands a cluster from Argo CD to flotilla, or back. It stops the one before it starts the
// other. After an error it can be run again.
func Cutover(ctx context.Context, o CutoverOptions) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	h, err := hub.ConnectCommand(ctx, o.Hub, o.Namespace, true)
	if err != nil {
		return err
	}
	projects, err := project.Load(ctx, h)
	if err != nil {
		return err
	}
	if err := projects.Unread(); err != nil && !o.Force {
		return err
	}
	config := rest.CopyConfig(o.ArgoCD)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	argo, err := NewClient(config)
	if err != nil {
		return err
	}
	cutover := argocd.Cutover{Hub: h, Argo: argo, Namespace: o.ArgoCDNamespace, Force: o.Force, DryRun: o.DryRun, Say: o.Progress}
	if o.Progress == nil {
		cutover.Say = func(string) {}
	}
	if o.Back {
		return cutover.Back(ctx, o.Cluster)
	}
	return cutover.Forward(ctx, o.Cluster)
}
