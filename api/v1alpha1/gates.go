package v1alpha1

import "time"

// Duration is such as "90s", "10m" or "1h30m".
//
// +kubebuilder:validation:MaxLength=20
// +kubebuilder:validation:Pattern=`^([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,6}s)?([0-9]{1,6}ms)?$`
// +kubebuilder:validation:MinLength=2
type Duration string

// Value is the duration, or 0 if it is unset or malformed.
func (d Duration) Value() time.Duration {
	if d == "" {
		return 0
	}
	value, _ := time.ParseDuration(string(d))
	return value
}

// WindowKind says whether a window allows or denies.
//
// +kubebuilder:validation:Enum=allow;deny
type WindowKind string

// The kinds of window.
const (
	WindowAllow WindowKind = "allow"
	WindowDeny  WindowKind = "deny"
)

// Window is a recurring stretch of wall-clock time. A deny window wins over an allow window.
type Window struct {
	// Kind says whether the window allows or denies. A deny window wins.
	Kind WindowKind `json:"kind"`
	// Schedule is when the window begins, in cron's five fields.
	// +kubebuilder:validation:MaxLength=256
	Schedule string `json:"schedule"`
	// Duration is how long the window lasts, such as "8h".
	Duration Duration `json:"duration"`
	// TimeZone is a name such as "Europe/Paris". The default is UTC.
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`
}

// Check is a measurement that a step must pass, for each of its apps.
//
// +kubebuilder:validation:XValidation:rule="has(self.prometheus) != has(self.http)",message="set exactly one of prometheus and http"
type Check struct {
	// Name is shown in the status.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Prometheus passes when a query has data, and every sample meets the threshold.
	Prometheus *PrometheusCheck `json:"prometheus,omitempty"`
	// HTTP passes when a GET is answered with the expected status.
	HTTP *HTTPCheck `json:"http,omitempty"`
	// Interval is the time between measurements. The default is 30s.
	Interval Duration `json:"interval,omitempty"`
	// Count is how many measurements must pass. The default is 1.
	// +kubebuilder:validation:Minimum=1
	Count int32 `json:"count,omitempty"`
	// FailureLimit is how many may fail before the step does. The default is 0.
	// +kubebuilder:validation:Minimum=0
	FailureLimit int32 `json:"failureLimit,omitempty"`
	// SecretRef names a Secret with credentials, labelled flotilla.dev/secret-type: analysis.
	SecretRef *SecretRef `json:"secretRef,omitempty"`
}

// PrometheusCheck passes when a query has data, and every sample meets the threshold.
type PrometheusCheck struct {
	// Address is the server's URL. It is a template, like Query.
	// +kubebuilder:validation:Pattern=`^https?://.+`
	Address string `json:"address"`
	// Query is PromQL. Inside its strings, {{.app}}, {{.cluster}}, {{.namespace}}, {{.release}} and {{.labels.KEY}} are filled in.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=8192
	Query string `json:"query"`
	// Threshold is a comparison and a number, such as "< 0.01".
	// +kubebuilder:validation:Pattern=`^(<|<=|>|>=|==|!=) *-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$`
	Threshold string `json:"threshold"`
}

// HTTPCheck passes when a GET is answered with the expected status.
type HTTPCheck struct {
	// URL is a template, like a Prometheus query.
	// +kubebuilder:validation:Pattern=`^https?://.+`
	URL string `json:"url"`
	// Status is the one to expect. The default is any from 200 to 299.
	// +kubebuilder:validation:Minimum=200
	// +kubebuilder:validation:Maximum=599
	Status int32 `json:"status,omitempty"`
}
