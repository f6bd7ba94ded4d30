package argocd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/cluster/registry"
	"flotilla.dev/flotilla/fleet/internal/generator"
)

const (
	adviceNotifications = "make a Secret with the label flotilla.dev/secret-type: notification for each receiver, which hears of sets' rollouts and not of single apps (docs/reference/notifications.md)"
)

var (
	paramsKey  = key{kind: "ConfigMap", name: "argocd-cmd-params-cm"}
	argoSecret = key{kind: "Secret", name: "argocd-secret"}
)

// param returns a setting of Argo CD's controllers, or "".
func (im *Import) param(name string) string {
	if params := im.read[paramsKey]; params != nil {
		return text(params.Object, "data", name)
	}
	return ""
}

func isCredential(o *object) bool {
	return slices.Contains([]string{"cluster", "repository", "repo-creds"}, o.GetLabels()[v1alpha1.LabelArgoSecretType])
}

// keep copies a Secret or a ConfigMap that flotilla reads as it is.
func (im *Import) keep(k key, from *object) {
	im.written[k] = im.manifest(k, from, k.kind, "type", "data", "stringData", "binaryData")
}

func (im *Import) secret(k key, from *object) {
	if !isCredential(from) {
		return
	}
	secret, err := generator.ReadSecret(from)
	if err == nil {
		_, err = registry.FromSecret(secret)
	}
	if err != nil {
		im.leaveOut(k, err, adviceFor(err))
		return
	}
	im.keep(k, from)
	if owners := from.GetOwnerReferences(); len(owners) > 0 {
		im.note(k, fmt.Sprintf("%s %s keeps it up to date, and not its copy", owners[0].Kind, owners[0].Name), "make the like of that in flotilla's namespace")
	}
	if string(secret.Data["useAzureWorkloadIdentity"]) == "true" || len(secret.Data["gcpServiceAccountKey"]) > 0 {
		im.note(k, "flotilla does not sign in to repositories with a cloud's identity", "give the Secret a username and password, or an SSH key")
	}
	var config struct {
		AWS  *struct{} `json:"awsAuthConfig"`
		Exec *struct {
			Command string `json:"command"`
		} `json:"execProviderConfig"`
	}
	switch data := secret.Data["config"]; {
	case len(data) == 0:
	case json.Unmarshal(data, &config) != nil:
		im.note(k, "its config is not valid JSON", "correct it, or register the cluster with flotilla cluster add")
	case config.AWS != nil:
		im.note(k, "awsAuthConfig signs in by running a program", "put the AWS CLI in the controller's image, and pass --allow-exec aws")
	case config.Exec != nil:
		im.note(k, "it signs in by running "+config.Exec.Command, "put that program in the controller's image, and pass --allow-exec "+config.Exec.Command)
	}
}

// setting is a group of argocd-cm's keys, known by how they start.
type setting struct{ prefix, problem, advice string }

// settings are tried in order, and the last takes the rest.
var settings = []setting{
	{"resource.customizations.ignoreDifferences.", "global diff rules are not applied", "fields that a source does not set are never drift; for others, add ignoreDifferences to the apps"},
	{"resource.compareoptions", "global diff options are not applied", "fields that a source does not set are never drift; for others, add ignoreDifferences to the apps"},
	{"resource.customizations.actions.", "Lua actions do not run in flotilla", "use kubectl"},
	{"resource.customizations.ignoreResourceUpdates.", "", ""},
	{"resource.customizations.knownTypeFields.", "", ""},
	{"resource.customizations", "Lua actions and global diff rules are not applied", "add ignoreDifferences to the apps"},
	{"resource.exclusions", "flotilla applies every kind that a source holds", "remove objects of the excluded kinds from the sources, or deny the kinds in a FleetProject"},
	{"resource.inclusions", "flotilla applies every kind that a source holds", "list the allowed kinds in a FleetProject"},
	{"configManagementPlugins", "config management plugins do not run in flotilla", advicePlugin},
	{"kustomize.enable", "", ""},
	{"kustomize.", "flotilla has one Kustomize, built in, and takes no build options", "compare the output of flotilla render with that of argocd app manifests"},
	{"helm.valuesFileSchemes", "values files are not read through Helm plugins", "keep values in Git, and secrets in a store that the cluster reads"},
	{"repositor", "repositories are not read from a ConfigMap", "declare each as a Secret labelled " + v1alpha1.LabelArgoSecretType + ": repository, or repo-creds"},
	{"globalProjects", "projects do not inherit from others", "copy the global project's rules into each FleetProject"},
	{"cluster.inClusterEnabled", "the hub is always a cluster, in-cluster", "give cluster generators a selector, and leave the hub out of the projects' destinations"},
	{"", "", ""},
}

func (im *Import) configMap(k key, from *object) {
	data, _ := from.Object["data"].(map[string]any)
	if len(data) == 0 {
		return
	}
	switch k.name {
	case "argocd-cm":
		im.noteSettings(k, im.carryHealthChecks(data))
	case "argocd-ssh-known-hosts-cm", "argocd-tls-certs-cm":
		im.keep(k, from)
	case "argocd-rbac-cm":
		im.note(k, "Argo CD's access rules are not applied", projectAdvice["roles"])
	case "argocd-notifications-cm":
		im.note(k, "Argo CD's notification templates and triggers are not applied", adviceNotifications)
	case "argocd-gpg-keys-cm":
		im.note(k, "its keys are not used", projectAdvice["signatureKeys"])
	case paramsKey.name:
		if namespaces := cmp.Or(im.param("application.namespaces"), im.param("applicationsetcontroller.namespaces")); namespaces != "" {
			im.note(k, "Argo CD also serves the namespaces "+namespaces, "import their objects too: kubectl get applications,applicationsets -A -o yaml, read with -f")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(data)) {
		if strings.Contains(text(data, name), "kind: ConfigManagementPlugin") {
			im.note(k, "its key "+name+" is a config management plugin, and those do not run in flotilla", advicePlugin)
		}
	}
}

func (im *Import) noteSettings(k key, names []string) {
	groups := make([][]string, len(settings))
	for _, name := range names {
		i := slices.IndexFunc(settings, func(s setting) bool { return strings.HasPrefix(name, s.prefix) })
		if settings[i].problem == "" {
			i = len(settings) - 1
		}
		groups[i] = append(groups[i], name)
	}
	for i, group := range groups {
		switch {
		case len(group) == 0:
		case settings[i].problem == "":
			im.note(k, "its other settings are Argo CD's own: "+some(group), "nothing, unless you rely on one of them")
		default:
			im.note(k, settings[i].problem+": "+strings.Join(group, ", "), settings[i].advice)
		}
	}
}
