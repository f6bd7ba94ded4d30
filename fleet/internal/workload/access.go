// Package workload reads an app's pods, logs, Events and live manifests in its cluster, and restarts its
// workloads. It reaches only what the app has applied, and what descends from that.
package workload

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Access is one app's way into its cluster.
type Access struct {
	App *v1alpha1.FleetApp
	// Permit returns why the app's project refuses an object, and Mask hides the app's secret values in a text.
	Permit func(v1alpha1.ObjectRef) error
	Mask   func(string) string
	// MaskName, if set, takes the place of Mask for the names and images of a manifest, which Mask would hide on suspicion.
	MaskName func(string) string
	// HideValues, if set, says why Mask is not enough for a manifest, which then shows no free text.
	HideValues string

	config *rest.Config
	http   *http.Client
	client kubernetes.Interface
}

// New returns an Access that permits everything and masks nothing. It sends no request.
func New(app *v1alpha1.FleetApp, config *rest.Config) (*Access, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.UserAgent, config.WarningHandlerWithContext = -1, v1alpha1.FieldManager, rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	// A redirect would carry the credentials to a server that nobody registered.
	httpClient = &http.Client{Transport: httpClient.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	typed := rest.CopyConfig(config)
	typed.ContentType = runtime.ContentTypeProtobuf
	client, err := kubernetes.NewForConfigAndClient(typed, httpClient)
	return &Access{
		App: app, Permit: func(v1alpha1.ObjectRef) error { return nil }, Mask: func(text string) string { return text }, config: config, http: httpClient, client: client,
	}, err
}

// failed says what the cluster did not do. It leaves out the cluster's address, which a team may not know,
// and its status code, which must not pass for the hub's word on the user.
func failed(what string, err error) error {
	if _, unanswered := errors.AsType[*url.Error](err); unanswered {
		return fmt.Errorf("%s: the cluster does not answer", what)
	}
	return fmt.Errorf("%s: %s", what, err.Error())
}

func notFound(format string, args ...any) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusNotFound, Reason: metav1.StatusReasonNotFound, Message: fmt.Sprintf(format, args...),
	}}
}

// names reports whether a person's NAME, KIND/NAME or KIND/NAMESPACE/NAME means an object.
func names(text string, ref v1alpha1.ObjectRef) bool {
	parts := strings.SplitN(strings.TrimSpace(text), "/", 3)
	return parts[len(parts)-1] == ref.Name && (len(parts) < 2 || namesKind(parts[0], ref)) && (len(parts) < 3 || parts[1] == ref.Namespace)
}

var shortKinds = map[string]string{"po": "pod", "rs": "replicaset", "deploy": "deployment", "sts": "statefulset", "ds": "daemonset", "cj": "cronjob", "ro": "rollout"}

// namesKind takes a kind as kubectl does: also short, in the plural, or with its group.
func namesKind(text string, ref v1alpha1.ObjectRef) bool {
	given, group, _ := strings.Cut(strings.ToLower(text), ".")
	kind := strings.ToLower(ref.Kind)
	return (given == kind || given == kind+"s" || shortKinds[given] == kind) && (group == "" || group == ref.Group)
}

// Name is the form that names an object beyond doubt.
func Name(ref v1alpha1.ObjectRef) string { return ref.Kind + "/" + ref.Namespace + "/" + ref.Name }
