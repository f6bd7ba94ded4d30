package clusters

import (
	"io/fs"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/health"
)

const (
	// HealthRulesConfigMap names the ConfigMap on the hub that holds users' health rules.
	HealthRulesConfigMap = health.ConfigMap
	// StatusNotUnderstood starts the message of an object that is Unknown for want of a rule.
	StatusNotUnderstood = health.NotUnderstood
)

// HoldsHealthRules reports whether a ConfigMap of the controller's namespace is read for health rules.
// Several are read in order of name.
func HoldsHealthRules(configMap string) bool {
	return strings.HasPrefix(configMap+"-", HealthRulesConfigMap+"-")
}

// HealthRuleSource is the data of one ConfigMap of rules, or the like of it.
type HealthRuleSource = health.Source

// HealthRules are compiled rules, which clusters can share. The zero value has the built-in ones alone.
type HealthRules struct{ assessor *health.Assessor }

// ParseHealthRules reads rules in CEL and Lua. They are of use even with an error: the objects that
// a faulty rule may be for read Unknown, with that error as the cause.
func ParseHealthRules(sources ...HealthRuleSource) (HealthRules, error) {
	assessor, err := health.New(sources...)
	return HealthRules{assessor}, err
}

// Judge gives an object's health by its fields alone, with no cluster.
func (r HealthRules) Judge(obj *unstructured.Unstructured) v1alpha1.HealthStatus {
	return r.assessor.Of(obj)
}

// ArgoCDHealthChecks returns the entries of argocd-cm that hold health checks. They are rules as they are.
func ArgoCDHealthChecks(data map[string]string) map[string]string { return health.ArgoCDChecks(data) }

// ReadHealthScripts returns the checks of a directory in the layout of Argo CD's
// resource_customizations, as a ConfigMap of rules holds them.
func ReadHealthScripts(dir fs.FS) (map[string]string, error) { return health.ReadScripts(dir) }

// HealthScriptKey returns the key of a ConfigMap for one file of such a directory.
func HealthScriptKey(file string) string { return health.ScriptKey(file) }

// SetHealthRules judges every app by these rules from now on.
func (c *Cluster) SetHealthRules(rules HealthRules) {
	if c.health.Swap(rules.assessor) != rules.assessor {
		c.publish("")
	}
}
