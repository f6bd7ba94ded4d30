package remote

import (
	"net/url"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestTheMostSpecificSecretOfTheProjectWins(t *testing.T) {
	var secrets []corev1.Secret
	for _, row := range [][5]string{
		{"host", v1alpha1.SecretTypeRepoCreds, "https://git.invalid", "", "p"},
		{"team", v1alpha1.SecretTypeRepoCreds, "https://git.invalid/team/", "", "p"},
		{"team-too", v1alpha1.SecretTypeRepoCreds, "https://git.invalid/team/", "", "p"},
		{"prefix", v1alpha1.SecretTypeRepoCreds, "https://git.invalid/team/infra-", "", "p"},
		{"shop", v1alpha1.SecretTypeRepository, "https://GIT.invalid:443/Team/shop.git", "", "p"},
		{"shop-own", v1alpha1.SecretTypeRepository, "https://git.invalid/team/shop", "shop", "p"},
		{"default-own", v1alpha1.SecretTypeRepoCreds, "https://git.invalid/default", "default", "p"},
		{"bare", v1alpha1.SecretTypeRepository, "https://git.invalid/team/bare", "", ""},
		{"ssh", v1alpha1.SecretTypeRepoCreds, "git@git.invalid:team", "", "p"},
		{"registry", v1alpha1.SecretTypeRepository, "registry.invalid/charts", "", "p"},
		{"cluster", "cluster", "https://other.invalid", "", "p"},
	} {
		s := corev1.Secret{Data: map[string][]byte{"url": []byte(row[2]), "project": []byte(row[3]), "password": []byte(row[4])}}
		s.Name, s.Labels = row[0], map[string]string{v1alpha1.LabelArgoSecretType: row[1]}
		secrets = append(secrets, s)
	}
	for range 2 {
		slices.Reverse(secrets)
		for _, c := range []struct{ url, project, want string }{
			{"https://git.invalid/x", "", "host"},
			{"https://git.invalid/team/x", "", "team"},
			{"https://git.invalid/teams/x", "", "host"},
			{"https://git.invalid/team/infra-eu", "", "prefix"},
			{"https://git.invalid/team/shop/", "", "shop"},
			{"https://git.invalid/team/shop.git", "shop", "shop-own"},
			{"https://git.invalid/team/shopping", "shop", "team"},
			{"https://git.invalid/default/x", "", "default-own"},
			{"https://git.invalid/default/x", "shop", "host"},
			{"https://git.invalid/team/bare", "", "team"},
			{"ssh://git@git.invalid:22/team/x", "", "ssh"},
			{"oci://registry.invalid/charts/web", "", "registry"},
			{"oci://registry.invalid/charts-old/web", "", ""},
			{"https://git.invalid.other.invalid/team/x", "", ""},
			{"https://git.invalid@other.invalid/team/x", "", ""},
			{"https://git.invalid:8443/team/x", "", ""},
			{"http://git.invalid/team/x", "", ""},
		} {
			address, err := Parse(c.url)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := Find(secrets, address, c.project); got.Secret != c.want || err != nil {
				t.Errorf("%s in project %q uses the Secret %q, %v; want %q", c.url, c.project, got.Secret, err, c.want)
			}
		}
	}
}

func TestWhichAPIBelongsToARepository(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"https://github.com/acme", "https://api.github.com"}:           true,
		{"git@github.com:acme/shop.git", "https://api.github.com"}:      true,
		{"https://acme.ghe.com/acme", "https://api.acme.ghe.com"}:       true,
		{"ssh://git@git.example:2222/a", "https://GIT.example:443/api"}: true,
		{"https://git.example/a", "http://git.example"}:                 false,
		{"https://git.example/a", "https://git.example:8443"}:           false,
		{"https://git.example/a", "https://api.git.example"}:            false,
		{"https://git.example/a", "https://git.example.other.example"}:  false,
		{"https://git.example/a", "https://git.example@other.example"}:  false,
	} {
		repository, err := Parse(pair[0])
		api, invalid := url.Parse(pair[1])
		if err != nil || invalid != nil || repository.hasAPI(api) != want {
			t.Errorf("%q: want %t (%v, %v)", pair, want, err, invalid)
		}
	}
}
