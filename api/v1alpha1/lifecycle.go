package v1alpha1

// HelmEvent says which of Helm's commands an operation stands for, and so which Helm hooks it runs.
type HelmEvent string

// The events.
const (
	HelmInstall  HelmEvent = "Install"
	HelmUpgrade  HelmEvent = "Upgrade"
	HelmRollback HelmEvent = "Rollback"
)

// Installation says how far an app's first install on its cluster has come.
type Installation string

// The states of a first install.
const (
	InstallationStarted  Installation = "Started"
	InstallationComplete Installation = "Complete"
)

// TransientCause is the cause of a refusal that can pass with no change to the app.
type TransientCause string

// The transient causes.
const (
	// CauseKind is a kind or version that the cluster does not serve.
	CauseKind TransientCause = "Kind"
	// CauseWebhook is an admission or conversion webhook that does not answer.
	CauseWebhook TransientCause = "Webhook"
	// CauseDependency is a missing Namespace, or another object that the server looks up.
	CauseDependency TransientCause = "Dependency"
	// CauseQuota is a full ResourceQuota.
	CauseQuota TransientCause = "Quota"
	// CauseServer is an internal error of the API server.
	CauseServer TransientCause = "Server"
)

// AppliedRender says how to render again what some of an app's objects were last applied from.
type AppliedRender struct {
	// Output covers the render.
	Output string `json:"output"`
	// Operation is the number of the operation that first applied it.
	Operation int64 `json:"operation,omitempty"`
	// Pins are its exact revisions.
	Pins []string `json:"pins,omitempty"`
	// PinsOf covers its sources.
	PinsOf string `json:"pinsOf,omitempty"`
	// Spec holds its sources and destination namespace, encrypted with the hub's key.
	Spec string `json:"spec,omitempty"`
}
