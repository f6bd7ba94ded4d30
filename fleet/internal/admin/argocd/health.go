package argocd

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"flotilla.dev/flotilla/clusters"
)

// healthKey is apart from the user's own rules, so that applying an import again replaces none of those.
var healthKey = key{kind: "ConfigMap", name: clusters.HealthRulesConfigMap + "-argocd"}

// otherCustomization finds what the key resource.customizations may hold besides health checks.
var otherCustomization = regexp.MustCompile(`\b(actions|ignoreDifferences)"?:`)

// carryHealthChecks copies the Lua checks of argocd-cm, and returns the keys that are left to report.
func (im *Import) carryHealthChecks(settings map[string]any) []string {
	data := map[string]string{}
	for name := range settings {
		data[name] = text(settings, name)
	}
	checks, carried := clusters.ArgoCDHealthChecks(data), map[string]any{}
	for name, script := range checks {
		if carried[name] = script; name != "resource.customizations" || !otherCustomization.MatchString(script) {
			delete(data, name)
		}
	}
	if len(carried) > 0 {
		im.written[healthKey] = im.manifest(healthKey, &object{Object: map[string]any{"apiVersion": "v1", "data": carried}}, healthKey.kind, "data")
	}
	if _, err := clusters.ParseHealthRules(clusters.HealthRuleSource{Data: checks}); err != nil {
		im.note(healthKey, err.Error(), "correct it, or its objects read Unknown; flotilla health tries a check")
	}
	// Every check gets the libraries that Argo CD's switch opens, but for those that reach the machine.
	return slices.DeleteFunc(slices.Sorted(maps.Keys(data)), func(name string) bool { return strings.HasPrefix(name, "resource.customizations.useOpenLibs.") })
}
