package project

import (
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func parse(t *testing.T, spec string) *Project {
	t.Helper()
	var typed v1alpha1.FleetProjectSpec
	if err := yaml.UnmarshalStrict([]byte(spec), &typed); err != nil {
		t.Fatal(err)
	}
	return compile("controllerNamespace", "team", typed, nil)
}

func cluster(name, project string) *v1alpha1.FleetCluster {
	return &v1alpha1.FleetCluster{Spec: v1alpha1.FleetClusterSpec{Name: name, Server: "https://" + name + ".example.com/", Project: project}}
}

func grant(t *testing.T, spec string) *Grant {
	t.Helper()
	p := parse(t, "destinations: [{server: '*', namespace: '*'}]\n"+spec)
	g, err := p.Grant(types.NamespacedName{Namespace: "team", Name: "web"}, v1alpha1.Destination{Namespace: "shop"}, cluster("dev", ""))
	if err = errors.Join(p.invalid, err); err != nil {
		t.Fatal(err)
	}
	return g
}

func TestNoSpellingOfARepositoryGetsPastItsPattern(t *testing.T) {
	p := parse(t, `sourceRepos: ["https://git.example.com:443/Team/*.git", "git@git.example.com:team/*", "oci://registry.example.com/charts", "https://deep.example.com/**"]`)
	denying := parse(t, `sourceRepos: ["*", "!https://git.example.com/team/secret"]`)
	for repo, want := range map[string][2]bool{
		"https://git.example.com/team/web":                {true, true},
		"ssh://git@git.example.com:22/team/web.git":       {true, true},
		"registry.example.com/charts":                     {true, true},
		"https://deep.example.com/a/b/c":                  {true, true},
		"https://git.example.com/team/web/deeper":         {false, true},
		"https://git.example.com/team-b/web":              {false, true},
		"https://git.example.com.other.example/team/web":  {false, true},
		"https://git.example.com@other.example/team/web":  {false, true},
		"https://user:pw@GIT.example.com:443/team/Secret": {true, false},
		"https://git.example.com./team//secret.git/":      {true, false},
		"https://git.example.com/team/%73ecret":           {true, false},
	} {
		for i, project := range []*Project{p, denying} {
			if err := project.permitRepo(repo); (err == nil) != want[i] || err != nil && (!errors.Is(err, ErrRefused) || strings.Contains(err.Error(), "pw")) {
				t.Errorf("%v: %s: got %v", project.spec.SourceRepos, repo, err)
			}
		}
	}
}

func TestDestinations(t *testing.T) {
	const all = "{server: '*', namespace: '*'}"
	for _, c := range []struct {
		spec, reservedFor string
		permits, sees     bool
	}{
		{"{}", "", false, false},
		{"destinations: [{name: 'd*', namespace: shop}]", "", true, true},
		{"destinations: [{server: 'https://dev.example.com', namespace: 's*'}]", "", true, true},
		{"destinations: [{name: dev, namespace: other}, {name: prod, namespace: shop}]", "", false, true},
		{"destinations: [{server: '*', namespace: '!kube-system'}]", "", true, true},
		{"destinations: [" + all + ", {name: dev, namespace: '!shop'}]", "", false, true},
		{"destinations: [" + all + ", {server: '!https://dev.*', namespace: '*'}]", "", false, false},
		{"destinations: [" + all + ", {server: '!https://dev.*', namespace: other}]", "", true, true},
		{"destinations: [" + all + ", {name: '!dev', namespace: other}]", "", false, false},
		{"destinations: [" + all + "]", "others", false, false},
		{"{}", "team", true, true},
		{"{destinations: [" + all + "], permitOnlyProjectScopedClusters: true}", "", false, false},
	} {
		p, dev := parse(t, c.spec), cluster("dev", c.reservedFor)
		if permits, sees := p.permits(dev, "shop"), p.Sees(dev); permits != c.permits || sees != c.sees {
			t.Errorf("%+v: permits %t, sees %t", c, permits, sees)
		}
	}
}

func TestKinds(t *testing.T) {
	role := v1alpha1.ObjectRef{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole", Name: "team-view"}
	secret := v1alpha1.ObjectRef{Kind: "Secret", Namespace: "shop", Name: "db"}
	for spec, want := range map[string][2]bool{
		"":                               {false, true},
		"namespaceResourceWhitelist: []": {false, false},
		"namespaceResourceWhitelist: [{group: apps, kind: '*'}]":                                          {false, false},
		"clusterResourceWhitelist: [{group: 'rbac.*', kind: ClusterRole, name: 'team-*'}]":                {true, true},
		"clusterResourceWhitelist: [{group: 'rbac.*', kind: ClusterRole, name: admin}]":                   {false, true},
		"clusterResourceWhitelist: &all [{group: '*', kind: '*'}]\nclusterResourceBlacklist: *all":        {false, true},
		"clusterResourceWhitelist: [{group: '*', kind: '*'}]\nnamespaceResourceBlacklist: [{kind: 'S*'}]": {true, false},
	} {
		g := grant(t, spec)
		if got := [2]bool{g.Permit(role, nil, nil) == nil, g.Permit(secret, nil, nil) == nil}; got != want {
			t.Errorf("%q: got %v", spec, got)
		}
	}
}

func TestObjectsAreTakenOnlyFromTheProjectOrFromNobody(t *testing.T) {
	apps := func(key types.NamespacedName) (string, bool) {
		return map[string]string{"ours": "team", "theirs": "other"}[key.Name], key.Namespace != "unserved"
	}
	for other, want := range map[string]bool{"a/ours": true, "a/deleted": true, "a/theirs": false, "unserved/deleted": false, "a/deleted of another hub": false} {
		if err := grant(t, "").MayTake(other, apps); (err == nil) != want {
			t.Errorf("%s: got %v", other, err)
		}
	}
	if grant(t, "trusted: true").Trusted() {
		t.Error("an app outside the controller's namespace is trusted")
	}
}

func TestTheFirstMatchingServiceAccountCounts(t *testing.T) {
	g := grant(t, `destinationServiceAccounts:
- {server: "https://prod.*", namespace: "*", defaultServiceAccount: prod}
- {server: "*", namespace: "sh*", defaultServiceAccount: "ops:deployer"}
- {server: "*", namespace: "*", defaultServiceAccount: last}`)
	if g.User != "system:serviceaccount:ops:deployer" {
		t.Errorf("acts as %q", g.User)
	}
}

func TestWindows(t *testing.T) {
	const office, lunch = `kind: allow, schedule: "0 9 * * *", duration: 8h, timeZone: Europe/Paris, `, `kind: deny, schedule: "0 11 * * *", duration: 1h, `
	noon := time.Date(2026, 1, 5, 11, 30, 0, 0, time.UTC)
	night := noon.Add(10 * time.Hour)
	for _, c := range []struct {
		windows string
		sync    Sync
		now     time.Time
		opens   string
	}{
		{"{" + office + "applications: ['w*']}", Sync{}, noon, ""},
		{"{" + office + "applications: ['w*']}", Sync{}, night, "08:00"},
		{"{" + office + "applications: [other], namespaces: [shop]}", Sync{}, night, "08:00"},
		{"{" + office + "applications: [other], namespaces: [shop], andOperator: true}", Sync{}, night, ""},
		{"{" + office + "clusters: ['https://dev.example.com'], namespaces: [shop], andOperator: true}", Sync{}, night, "08:00"},
		{"{" + office + "clusters: [dev], manualSync: true}", Sync{ByHand: true}, night, ""},
		{"{" + office + "clusters: [dev], manualSync: true}, {" + office + "clusters: [dev]}", Sync{ByHand: true}, night, "08:00"},
		{"{" + office + "clusters: [dev]}, {" + lunch + "clusters: [dev]}", Sync{ByHand: true, Begun: true}, noon, "12:00"},
		{"{" + lunch + "clusters: [dev], syncOverrun: true}", Sync{Begun: true}, noon, ""},
		{"{" + lunch + "clusters: [dev], syncOverrun: true, manualSync: true}", Sync{}, noon, "12:00"},
	} {
		opens := ""
		if hold := grant(t, "syncWindows: ["+c.windows+"]").Hold(c.sync, c.now); hold != nil {
			opens = hold.Until.UTC().Format("15:04")
		}
		if opens != c.opens {
			t.Errorf("%+v: opens %q", c, opens)
		}
	}
}

func TestHosts(t *testing.T) {
	p := parse(t, `hosts: ["*.Example.com", "metrics:9090", "any:*"]`)
	for address, want := range map[string]bool{
		"https://API.example.com/x": true, "http://api.example.com:80": true, "http://metrics:9090": true, "https://any:1": true,
		"https://api.example.com:8443": false, "http://metrics": false, "https://api.example.com@other.example": false, "https://example.com.other.example": false,
	} {
		u, _ := url.Parse(address)
		if err := p.Hosts("controllerNamespace")(u); (err == nil) != want {
			t.Errorf("%s: got %v", address, err)
		}
	}
	none, u := parse(t, "{}"), &url.URL{Scheme: "https", Host: "example.com"}
	if none.Hosts("controllerNamespace")(u) != nil || none.Hosts("team")(u) == nil {
		t.Error("without hosts, only the controller's namespace should reach any")
	}
}

func TestAMistakeInAProjectAllowsNothing(t *testing.T) {
	for spec, field := range map[string]string{
		`destinations: [{name: "{a"}]`:   "spec.destinations",
		`sourceNamespaces: ["/(/"]`:      "spec.sourceNamespaces",
		`hosts: ["https://example.com"]`: "spec.hosts",
		`syncWindows: [{kind: deny, schedule: "never", duration: 1h, clusters: [a]}]`: "spec.syncWindows[0].schedule",
	} {
		if _, err := (catalog{"team": parse(t, spec)}).find("controllerNamespace", "controllerNamespace", "team"); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), field) {
			t.Errorf("%s: got %v", spec, err)
		}
	}
	p := parse(t, `sourceNamespaces: ["/^team-[ab]$/", "lab-*"]`)
	if !p.admits("team-a") || !p.admits("lab-1") || p.admits("team-c") {
		t.Error("the namespaces are not those of the patterns")
	}
}
