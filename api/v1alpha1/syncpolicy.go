package v1alpha1

// SyncPolicy says when and how an app syncs.
type SyncPolicy struct {
	// Automated syncs the app whenever its sources change.
	Automated *AutomatedSync `json:"automated,omitempty"`
	// SyncOptions are Argo CD's, such as "CreateNamespace=true".
	SyncOptions []string `json:"syncOptions,omitempty"`
	// Retry repeats a failed operation. Without it, an automated app retries only what can pass by itself, such as a missing CRD.
	Retry *RetryStrategy `json:"retry,omitempty"`
	// ManagedNamespaceMetadata is set on the namespace that CreateNamespace=true makes.
	ManagedNamespaceMetadata *NamespaceMetadata `json:"managedNamespaceMetadata,omitempty"`
	// Timeout fails an operation that has run for this long, such as "15m".
	Timeout string `json:"timeout,omitempty"`
}

// Automation returns the automated policy in effect, or nil.
func (p *SyncPolicy) Automation() *AutomatedSync {
	if p == nil || p.Automated == nil || (p.Automated.Enabled != nil && !*p.Automated.Enabled) {
		return nil
	}
	return p.Automated
}

// AutomatedSync syncs an app whenever its sources change.
type AutomatedSync struct {
	// Enabled set to false turns automated sync off.
	Enabled *bool `json:"enabled,omitempty"`
	// Prune deletes objects that the app applied and that its sources no longer hold.
	Prune bool `json:"prune,omitempty"`
	// SelfHeal repairs changes made in the cluster.
	SelfHeal bool `json:"selfHeal,omitempty"`
	// AllowEmpty lets a render with no objects prune all of them.
	AllowEmpty bool `json:"allowEmpty,omitempty"`
}

// RetryStrategy repeats a failed operation. A retry keeps the hooks that succeeded.
type RetryStrategy struct {
	// Limit is the number of retries. A negative one means no limit.
	Limit int64 `json:"limit,omitempty"`
	// Backoff is the wait between retries.
	Backoff *Backoff `json:"backoff,omitempty"`
	// Refresh is always in effect: in an automated app, a newer revision supersedes an operation that is retrying.
	Refresh bool `json:"refresh,omitempty"`
}

// Backoff is the wait between retries. Durations are seconds, or such as "2m".
type Backoff struct {
	// Duration is the first wait, in seconds or such as "2m". The default is 5s.
	Duration string `json:"duration,omitempty"`
	// Factor multiplies the wait after each retry. The default is 2.
	Factor *int64 `json:"factor,omitempty"`
	// MaxDuration is the longest wait. The default is 3m.
	MaxDuration string `json:"maxDuration,omitempty"`
}

// NamespaceMetadata holds a namespace's labels and annotations.
type NamespaceMetadata struct {
	// Labels are kept on the namespace.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are kept on the namespace.
	Annotations map[string]string `json:"annotations,omitempty"`
}

// IgnoreDifference selects objects, and fields of them whose live values are no drift.
type IgnoreDifference struct {
	// Group is the objects' API group, or a glob. It is empty for the core group.
	Group string `json:"group,omitempty"`
	// Kind is the objects' kind, or a glob.
	Kind string `json:"kind"`
	// Name, if set, selects one object.
	Name string `json:"name,omitempty"`
	// Namespace, if set, selects the objects of one namespace.
	Namespace string `json:"namespace,omitempty"`
	// JSONPointers name fields, such as /spec/replicas.
	JSONPointers []string `json:"jsonPointers,omitempty"`
	// JQPathExpressions name fields by jq paths.
	JQPathExpressions []string `json:"jqPathExpressions,omitempty"`
	// ManagedFieldsManagers names field managers whose fields are all ignored.
	ManagedFieldsManagers []string `json:"managedFieldsManagers,omitempty"`
}
