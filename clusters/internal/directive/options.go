package directive

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Consent says whether an object may be deleted.
type Consent int

// The values of the Prune and Delete options.
const (
	Allowed Consent = iota
	Never
	Confirm
)

// HelmKeeps reports whether an object has helm.sh/resource-policy: keep, which Helm reads in any case.
func HelmKeeps(obj *unstructured.Unstructured) bool {
	policy, _, _ := unstructured.NestedString(obj.Object, "metadata", "annotations", helmPolicy)
	return strings.EqualFold(strings.TrimSpace(policy), "keep")
}

// Respect says which fields under ignoreDifferences keep their live value in a sync.
type Respect int

// The values of RespectIgnoreDifferences: unset, true and false.
const (
	RespectTaken Respect = iota
	RespectAll
	RespectNone
)

// Options are the sync options in effect. The zero value holds the defaults.
type Options struct {
	CreateNamespace     bool
	PruneLast           bool
	Replace             bool
	Force               bool
	FailOnShared        bool
	SkipDryRunOnMissing bool
	OutOfSyncOnly       bool
	SkipValidation      bool
	SkipAdoption        bool
	Prune, Delete       Consent
	Respect             Respect
	// Propagation is empty unless the user chose one.
	Propagation metav1.DeletionPropagation
}

// An option maps each of its values to its effect.
type option map[string]func(*Options)

func choice[T any](field func(*Options) *T, values map[string]T) option {
	effects := option{}
	for text, value := range values {
		effects[text] = func(o *Options) { *field(o) = value }
	}
	return effects
}

var (
	plain    = map[string]bool{"true": true, "false": false}
	inverted = map[string]bool{"true": false, "false": true}
	consents = map[string]Consent{"true": Allowed, "false": Never, "confirm": Confirm}
)

var options = map[string]option{
	"ApplyOutOfSyncOnly":          choice(func(o *Options) *bool { return &o.OutOfSyncOnly }, plain),
	"ClientSideApplyMigration":    choice(func(o *Options) *bool { return &o.SkipAdoption }, inverted),
	"CreateNamespace":             choice(func(o *Options) *bool { return &o.CreateNamespace }, plain),
	"Delete":                      choice(func(o *Options) *Consent { return &o.Delete }, consents),
	"FailOnSharedResource":        choice(func(o *Options) *bool { return &o.FailOnShared }, plain),
	"Force":                       choice(func(o *Options) *bool { return &o.Force }, plain),
	"Prune":                       choice(func(o *Options) *Consent { return &o.Prune }, consents),
	"PruneLast":                   choice(func(o *Options) *bool { return &o.PruneLast }, plain),
	"Replace":                     choice(func(o *Options) *bool { return &o.Replace }, plain),
	"SkipDryRunOnMissingResource": choice(func(o *Options) *bool { return &o.SkipDryRunOnMissing }, plain),
	"Validate":                    choice(func(o *Options) *bool { return &o.SkipValidation }, inverted),
	"RespectIgnoreDifferences": choice(func(o *Options) *Respect { return &o.Respect },
		map[string]Respect{"true": RespectAll, "false": RespectNone}),
	"PrunePropagationPolicy": choice(func(o *Options) *metav1.DeletionPropagation { return &o.Propagation },
		map[string]metav1.DeletionPropagation{
			"foreground": metav1.DeletePropagationForeground,
			"background": metav1.DeletePropagationBackground,
			"orphan":     metav1.DeletePropagationOrphan,
		}),
	// Every apply is server-side. Both values ask for the same objects in the cluster.
	"ServerSideApply": {"true": func(*Options) {}, "false": func(*Options) {}},
}

// With returns o changed by options such as "Prune=false". A later one wins.
func (o Options) With(list []string) (Options, error) {
	for _, text := range list {
		name, value, _ := strings.Cut(text, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		values, ok := options[name]
		if !ok {
			return o, fmt.Errorf("unknown sync option %q: use one of %s", text, names(options))
		}
		set, ok := values[value]
		if !ok {
			return o, fmt.Errorf("sync option %q: set %s to one of %s", text, name, names(values))
		}
		set(&o)
	}
	return o, nil
}

func names[T any](table map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(table)), ", ")
}

// steering are the prefixes of the labels and annotations by which people direct a deployment tool,
// for example to keep an object.
var steering = []string{"flotilla.dev/", "argocd.argoproj.io/", "helm.sh/", "meta.helm.sh/"}

// IsSteering reports whether a label or an annotation directs a deployment tool.
func IsSteering(name string) bool {
	return slices.ContainsFunc(steering, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
