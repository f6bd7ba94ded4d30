// Package signin knows who a request is from, and asks the hub what that user may do. Every question
// is asked with the user's own credentials, so the controller needs no right for it.
package signin

import (
	"context"
	"fmt"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
)

const (
	// Trust is how long the hub's word on a user's name or rights is relied on.
	Trust = 10 * time.Second
	// requestTimeout bounds one question to the hub.
	requestTimeout = 10 * time.Second
)

// mapper spares each user's client the discovery.
var mapper = func() meta.RESTMapper {
	m := meta.NewDefaultRESTMapper(nil)
	for kind := range hub.Scheme.AllKnownTypes() {
		if kind.GroupVersion() == v1alpha1.GroupVersion {
			m.Add(kind, meta.RESTScopeNamespace)
		}
	}
	m.Add(authenticationv1.SchemeGroupVersion.WithKind("SelfSubjectReview"), meta.RESTScopeRoot)
	m.Add(authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectAccessReview"), meta.RESTScopeRoot)
	return m
}()

// User is someone whom the hub has recognised within the last Trust.
type User struct {
	Name string
	// Config and Client act as the user. Client knows flotilla's kinds only.
	Config *rest.Config
	Client client.Client

	rights sync.Map
}

// Right is a verb on a resource of flotilla's. An empty Namespace or Name means all.
type Right struct{ Verb, Resource, Subresource, Namespace, Name string }

// Recognise asks the hub whose credentials config holds.
func Recognise(ctx context.Context, config *rest.Config) (*User, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.Timeout, config.WarningHandlerWithContext = -1, requestTimeout, rest.NoWarnings{}
	c, err := hub.NewDirectClient(config, mapper)
	if err != nil {
		return nil, fmt.Errorf("make a client for the hub: %w", err)
	}
	review := &authenticationv1.SelfSubjectReview{}
	err = c.Create(ctx, review)
	name := review.Status.UserInfo.Username
	switch {
	case apierrors.IsUnauthorized(err), apierrors.IsForbidden(err), name == "system:anonymous":
		return nil, apierrors.NewUnauthorized("the hub does not accept these credentials: they may have expired")
	case err != nil:
		return nil, apierrors.NewServiceUnavailable(fmt.Sprintf("the hub cannot be asked who you are: %v", err))
	}
	return &User{Name: name, Config: config, Client: c}, nil
}

// May asks the hub's authorizers.
func (u *User) May(ctx context.Context, right Right) (bool, error) {
	if allowed, known := u.rights.Load(right); known {
		return allowed.(bool), nil
	}
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Group: v1alpha1.GroupVersion.Group, Verb: right.Verb, Resource: right.Resource, Subresource: right.Subresource,
			Namespace: right.Namespace, Name: right.Name,
		},
	}}
	if err := u.Client.Create(ctx, review); apierrors.IsUnauthorized(err) {
		return false, err
	} else if err != nil {
		return false, apierrors.NewServiceUnavailable(fmt.Sprintf("the hub cannot be asked what you may do: %v", err))
	}
	u.rights.Store(right, review.Status.Allowed)
	return review.Status.Allowed, nil
}

// Must is May with an error that names the missing right.
func (u *User) Must(ctx context.Context, right Right) error {
	if allowed, err := u.May(ctx, right); allowed || err != nil {
		return err
	}
	resource := right.Resource
	if right.Subresource != "" {
		resource += "/" + right.Subresource
	}
	refusal := apierrors.NewForbidden(schema.GroupResource{}, "", nil)
	refusal.ErrStatus.Message = fmt.Sprintf("%s may not %s %s in namespace %s on the hub: ask for a Role that allows it", u.Name, right.Verb, resource, right.Namespace)
	return refusal
}
