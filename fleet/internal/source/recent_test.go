package source

import (
	"context"
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func TestAppsShareOneReadingOfTheSecretsUntilARequestFails(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	must(repo.Commit("first", files{"a": "1"}))
	repo.RequireLogin("bot", password)
	var secrets []corev1.Secret
	var refusal error
	readings := 0
	s := newStore(t, Options{
		Secrets: func(context.Context) ([]corev1.Secret, error) { readings++; return secrets, nil },
		Permit:  func(string, string) error { return refusal },
	})
	s.limits.recent = time.Hour
	ref := Ref{RepoURL: repo.URL}
	wantRefusal(t, errorOf(open(t, s, ref)), "wants credentials")

	secrets, readings = []corev1.Secret{login(repo.URL)}, 0
	for range 3 {
		wantFiles(t, s, ref, files{"a": "1"})
	}
	if readings != 1 {
		t.Errorf("the Secrets were read %d times", readings)
	}
	refusal = errors.New("not for this project")
	wantRefusal(t, errorOf(open(t, s, ref)), "not for this project")
}
