package generated_test

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/render/generated"
)

func TestAValueIsKeptAndAdoptedHoweverItIsWritten(t *testing.T) {
	for _, value := range []string{
		`randAlphaNum 20`, `randAlpha 3`, `randAscii 40`, `randNumeric 4`, `randNumeric 12`, `randBytes 32`, `randInt 1000 9999 | toString`, `uuidv4`,
		`randAlphaNum 20 | b64enc`, `randAlphaNum 20 | b64enc | b64enc`, `randAlphaNum 20 | lower`, `randAlphaNum 20 | upper`, `uuidv4 | replace "-" ""`,
		`randAlphaNum 64 | sha256sum`, `randAlphaNum 64 | sha256sum | trunc 20`, `randAlphaNum 64 | b64enc | trunc 30`, `randAlphaNum 20 | trunc 4`,
		`randAlphaNum 32 | b64enc | trimSuffix "="`, `randBytes 32 | replace "+" "-" | replace "/" "_"`,
		`randBytes 16 | b64dec | printf "%x"`, `genPrivateKey "ecdsa"`, `randAlphaNum 12 | shuffle`, `shuffle "abcdefghijklmnop"`,
		`printf "%s%s" (randAlpha 1) (randAlphaNum 15)`, `printf "%s-%s" (randAlpha 4) (randAlpha 4)`, `printf "base64:%s" (randAlphaNum 32 | b64enc)`,
		`printf "%s_%s%s" (lower (randAlpha 1)) (randNumeric 1) (regexReplaceAllLiteral "\\W" (randAscii 20) "@" | substr 5 20) | shuffle`,
		`printf "postgres://shop:%s@db/shop" (randAlphaNum 16)`, `printf "postgres://shop:%s@db" (randAscii 16 | urlquery)`,
		`dict "auth" (printf "shop:%s" (randAlphaNum 16) | b64enc) "token" (randAscii 30) | toJson`,
		`printf "a:\n  password: %s\nb:\n  password: %s\n" (randAlphaNum 9) (randAlphaNum 9)`,
		`htpasswd "admin" (randAlphaNum 12)`, `bcrypt "fixed"`, `encryptAES "key" "fixed"`, `tpl "{{ randAlphaNum 20 }}" .`,
		`$p := randAlphaNum 8 }}{{ if ne (len $p) 8 }}{{ fail "length" }}{{ end }}{{ $p`,
	} {
		t.Run(value, func(t *testing.T) {
			t.Parallel()
			a := newApp(t, templates{"a.yaml": encodedSecret("db", `v: {{ `+value+` | b64enc }}`)}).sync("")
			first, check := a.get("db/v"), a.expect("db/v")
			a.templates = templates{"moved.yaml": encodedSecret("db", `first: {{ randAlphaNum 20 | b64enc }}`, `v: {{ `+value+` | b64enc }}`)}
			a.sync("a: 1")
			check("in another template, after another call")
			a.cluster = nil
			a.sync("a: 2")
			check("with nothing in the cluster")
			a.state.Rotation = "one"
			a.sync("")
			check("at a rotation", "db/v")

			if other := newApp(t, a.templates).sync("").get("db/v"); other == first {
				t.Errorf("two apps have %q", other)
			}
			check = a.installElsewise("").expect("db/v")
			a.sync("").sync("a: 3")
			check("after an adoption")
		})
	}
}

var shop = templates{
	"secret.yaml": `{{ $password := .Values.password | default (randAlphaNum 16) }}` + secret("db",
		`password: {{ quote $password }}`, `token: {{ randAlphaNum 16 }}`, `auth: {{ htpasswd "admin" $password }}`,
		`url: postgres://{{ .Values.user | default "shop" }}:{{ $password }}@{{ .Values.host | default "db" }}/shop`),
	"web.yaml": deployment(`checksum: {{ include "shop/templates/secret.yaml" . | sha256sum }}`, `restart: {{ randAlphaNum 5 | quote }}`,
		`time: {{ now | date "15:04:05.000000000" | quote }}`),
}

func (a *app) wantConsistent(user, host string) {
	a.Helper()
	password := a.get("db/password")
	if url := a.get("db/url"); url != "postgres://"+user+":"+password+"@"+host+"/shop" {
		a.Errorf("the password is %s, and the URL %s", password, url)
	}
	if err := bcrypt.CompareHashAndPassword([]byte(strings.TrimPrefix(a.get("db/auth"), "admin:")), []byte(password)); err != nil {
		a.Error(err)
	}
	text := secret("db", fmt.Sprintf("password: %q", password), "token: "+a.get("db/token"), "auth: "+a.get("db/auth"), "url: "+a.get("db/url"))
	if sum := fmt.Sprintf("%x", sha256.Sum256([]byte(text))); sum != a.get("pod/checksum") {
		a.Errorf("the checksum is not that of\n%s", text)
	}
}

func TestWhatDerivesFromAValueStaysConsistent(t *testing.T) {
	t.Parallel()
	a := newApp(t, shop).installElsewise("")
	check := a.expect("db/password", "db/token", "db/auth", "db/url", "pod/checksum", "pod/restart", "pod/time")
	a.sync("").wantConsistent("shop", "db")
	check("at the adoption", "pod/checksum", "pod/restart", "pod/time")
	a.sync("unused: 1")
	check("at a change", "pod/restart", "pod/time")
	a.sync("{user: other, host: db2}").wantConsistent("other", "db2")
	check("with another URL", "db/url", "pod/checksum", "pod/restart", "pod/time")
	a.sync("password: chosen").wantConsistent("shop", "db")
	check("with a password of the user's", "db/password", "db/auth", "db/url", "pod/checksum", "pod/restart", "pod/time")
	if a.get("db/password") != "chosen" || a.sync("").get("db/password") != "chosen" {
		t.Errorf("the password is %s", a.get("db/password"))
	}
}

func TestTheClusterWinsUnlessDriftIsRepaired(t *testing.T) {
	t.Parallel()
	a := newApp(t, templates{"a.yaml": secret("db", "password: {{ randAlphaNum 16 }}")}).sync("")
	first := a.get("db/password")
	edit := func(value string) { a.cluster[0].Object["stringData"] = map[string]any{"password": value} }
	edit("edited")
	if a.state.Restoring = true; a.sync("").get("db/password") != first {
		t.Error("the repair has kept the edit")
	}
	edit("edited")
	if a.state.Restoring = false; a.sync("").get("db/password") != "edited" {
		t.Error("the change has dropped the live value")
	}
	for _, value := range []string{"x # y", "x\n---\n{apiVersion: v1, kind: Pod, metadata: {name: p}}", "x\n  more: y", "[x\n secret"} {
		edit(value)
		if _, err := a.render(""); err == nil || strings.Contains(err.Error(), value) {
			t.Errorf("%q in a template that does not quote it gives %v", value, err)
		}
	}
}

func TestARenamedObjectKeepsItsValueAndANewUserGetsNoOldOne(t *testing.T) {
	t.Parallel()
	a := newApp(t, templates{
		"a.yaml":     secret("{{ .Values.name }}", "password: {{ randAlphaNum 16 }}"),
		"users.yaml": "{{ range .Values.users }}" + secret("{{ . }}", "password: {{ randAlphaNum 16 }}") + "{{ end }}",
		"file.yaml":  secret("file", `users: "{{ range .Values.users }}{{ . }}={{ randAlphaNum 16 }}\n{{ end }}"`),
	}).sync("{name: old, users: [ann]}")
	old, ann, line := a.get("old/password"), a.get("ann/password"), a.get("file/users")
	a.sync("{name: new, users: [bob]}")
	if a.get("new/password") != old || a.get("bob/password") == ann || a.get("file/users")[3:] == line[3:] {
		t.Errorf("after %s, %s and %q: %v", old, ann, line, a.cluster)
	}
	if a.sync("{name: new, users: [bob, ann]}"); a.get("ann/password") != ann || !strings.HasSuffix(a.get("file/users"), line) {
		t.Errorf("after %s and %q: %v", ann, line, a.cluster)
	}
}

func TestAFileThatOnlyCouldHoldAValueFollowsItsSettings(t *testing.T) {
	t.Parallel()
	a := newApp(t, templates{"a.yaml": secret("db", `file: {{ .Values.file | replace "PASSWORD" (randAlphaNum 16) | quote }}`)})
	for _, file := range []string{"one", "two", "mode = three"} {
		if got := a.sync("file: " + file).get("db/file"); got != file {
			t.Errorf("got %q, want %q", got, file)
		}
	}
}

func TestValuesFromBeforeTheRecordComeBack(t *testing.T) {
	t.Parallel()
	a := newApp(t, shop).installElsewise("")
	check := a.expect("db/password", "db/token", "db/auth")
	former, err := a.find("Secret", "db").MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	a.cluster, a.state.Former = nil, [][]byte{former}
	a.sync("host: other").wantConsistent("shop", "other")
	check("with nothing in the cluster")
}

func TestAJobWithARandomNameRunsAgain(t *testing.T) {
	t.Parallel()
	a := newApp(t, templates{"a.yaml": `{apiVersion: batch/v1, kind: Job, metadata: {name: {{ printf "job-%s" (randAlphaNum 5 | lower) | trunc 63 }} }}`}).sync("")
	if first := a.cluster[0].GetName(); len(first) != len("job-12345") || a.sync("a: 1").cluster[0].GetName() == first {
		t.Errorf("the Job was %s, and is %s", first, a.cluster[0].GetName())
	}
}

func TestValuesSurviveAnyRearrangement(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		a, known := newApp(t, nil), map[string]string{}
		for range 4 {
			a.templates = templates{}
			var paths []string
			for _, name := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a", "b", "c"}), rapid.ID).Draw(r, "objects") {
				var lines []string
				for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"k", "l", "m"}), 1, 3, rapid.ID).Draw(r, "keys") {
					function := rapid.SampledFrom([]string{"randAlphaNum 12", "randAscii 20", "uuidv4"}).Draw(r, "function")
					lines, paths = append(lines, name+key+": {{ "+function+" | quote }}"), append(paths, name+"/"+name+key)
				}
				a.templates[rapid.SampledFrom([]string{"1.yaml", "2.yaml"}).Draw(r, "file")] += secret(name, lines...)
			}
			if rapid.Bool().Draw(r, "the cluster is rebuilt") {
				a.cluster = nil
			}
			a.sync("")
			for _, path := range paths {
				if old, seen := known[path]; seen && old != a.get(path) {
					r.Fatalf("%s was %q, and is %q", path, old, a.get(path))
				}
				known[path] = a.get(path)
			}
		}
		if len(slices.Compact(slices.Sorted(maps.Values(known)))) != len(known) {
			r.Fatalf("two fields have one value: %v", known)
		}
	})
}

const issue = `{{ $ca := genCA "ca" 300 }}{{ $cert := genSignedCert "web" (list "10.0.0.1") (list (.Values.host | default "web.shop")) 30 $ca }}`

func (a *app) wantTrusted(host string) {
	a.Helper()
	pair, err := tls.X509KeyPair([]byte(a.get("tls/crt")), []byte(a.get("tls/key")))
	if err != nil {
		a.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(a.get("trust/ca")))
	if _, err := pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host}); err != nil {
		a.Error(err)
	}
}

func TestCertificatesAreRenewedWhenOldOrRenamed(t *testing.T) {
	for name, chart := range map[string]string{
		"plain": issue + secret("tls", "crt: {{ quote $cert.Cert }}", "key: {{ quote $cert.Key }}") + secret("trust", "ca: {{ quote $ca.Cert }}") +
			secret("file", `all: {{ printf "chain: |\n%s\nkey: %s" (print $cert.Cert $ca.Cert | indent 2) (b64enc $cert.Key) | quote }}`),
		"by lookup": issue + `{{ $old := (lookup "v1" "Secret" "shop" "tls").stringData | default (dict "crt" $cert.Cert "key" $cert.Key "ca" $ca.Cert) }}` +
			secret("tls", "crt: {{ quote $old.crt }}", "key: {{ quote $old.key }}", "ca: {{ quote $old.ca }}") + secret("trust", "ca: {{ quote $old.ca }}"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := newApp(t, templates{"a.yaml": chart}).installElsewise("")
			check := a.expect("tls/crt", "tls/key", "trust/ca")
			a.sync("").sync("a: 1").wantTrusted("web.shop")
			check("after an adoption")
			a.sync("host: two.shop").wantTrusted("two.shop")
			check("with another name, and no key of the authority", "tls/crt", "tls/key", "trust/ca")
			a.sync("host: three.shop").wantTrusted("three.shop")
			check("with another name", "tls/crt", "tls/key")
			a.state.Now = time.Now().AddDate(0, 0, 19)
			a.sync("host: three.shop")
			check("after 19 of 30 days")
			a.state.Now = time.Now().AddDate(0, 0, 21)
			a.sync("host: three.shop").wantTrusted("three.shop")
			check("after 21 of 30 days", "tls/crt", "tls/key")
		})
	}
}

func TestCertificatesAreAdoptedFromWithinAFile(t *testing.T) {
	t.Parallel()
	a := newApp(t, templates{"a.yaml": issue +
		secret("file", `all: {{ printf "chain: |\n%s\nkey: %s" (print $cert.Cert $ca.Cert | indent 2) (b64enc $cert.Key) | quote }}`)}).installElsewise("")
	check := a.expect("file/all")
	a.sync("").sync("a: 1")
	check("after an adoption")
}

// reusing keeps its passwords as Bitnami's charts do, and fails as they do for a Secret that lacks a key.
var reusing = templates{
	"_password.tpl": `{{ define "password" }}{{ with (lookup "v1" "Secret" "shop" "db").data }}{{ required (print "no key " $ " in " .) (get . $) }}` +
		`{{ else }}{{ randAlphaNum 16 | b64enc }}{{ end }}{{ end }}`,
	"secret.yaml": `{{ if not .Values.away }}` + encodedSecret("db", `a: {{ include "password" "a" }}`, `b: {{ include "password" "b" }}`,
		`{{ if .Values.more }}c: {{ include "password" "c" }}{{ end }}`) + `{{ end }}`,
	"web.yaml": deployment(`checksum: {{ include "shop/templates/secret.yaml" . | sha256sum }}`),
}

func TestAChartThatLooksUpItsSecret(t *testing.T) {
	t.Parallel()
	a := newApp(t, reusing).sync("")
	check := a.expect("db/a", "db/b", "pod/checksum")
	a.sync("x: 1")
	check("once the lookup finds the Secret")

	check = a.installElsewise("").expect("db/a", "db/b")
	a.sync("").sync("away: true").sync("")
	check("after an adoption, and a time away")
	a.sync("more: true").get("db/c")
	check("with one more key")
	if !slices.Contains(a.secrets, a.get("db/a")) {
		t.Errorf("messages would show the password: %q", a.secrets)
	}

	a.state.Applied, a.cluster = nil, a.cluster[:1]
	delete(a.cluster[0].Object["data"].(map[string]any), "b")
	encoded, _, _ := unstructured.NestedString(a.cluster[0].Object, "data", "a")
	if _, err := a.render(""); err == nil || !strings.Contains(err.Error(), "no key b") || strings.Contains(err.Error(), encoded) {
		t.Errorf("somebody else's Secret that lacks a key gives %v", err)
	}
}

func TestAnObjectThatIsRenderedOnlyWhileAbsentStays(t *testing.T) {
	t.Parallel()
	chart := templates{"a.yaml": `{{ if not (lookup "v1" "Secret" "shop" "db") }}` + secret("db", "password: {{ randAlphaNum 16 }}") + `{{ end }}`}
	a := newApp(t, chart).sync("")
	check := a.expect("db/password")
	a.sync("a: 1")
	check("at a change")
	if objects, err := newApp(t, chart).installElsewise("").render(""); err != nil || len(objects) > 0 {
		t.Errorf("over somebody else's Secret: %v, %v", objects, err)
	}
}

func TestARenamedAppRendersWhatItsChartRendersOnlyWhileAbsent(t *testing.T) {
	t.Parallel()
	chart := templates{"a.yaml": `{{ if not (lookup "v1" "Secret" "shop" "db") }}` + secret("db", "password: {{ randAlphaNum 16 }}") + `{{ end }}`}
	a := newApp(t, chart).installElsewise("")
	check := a.expect("db/password")
	a.cluster[0].SetAnnotations(map[string]string{v1alpha1.AnnotationMark: "1 hub fleet/old 1 /Secret/elsewhere/db"})
	if objects, err := a.render(""); err != nil || len(objects) > 0 {
		t.Errorf("over a copy of another Secret: %v, %v", objects, err)
	}
	a.cluster[0].SetAnnotations(map[string]string{v1alpha1.AnnotationMark: "1 hub fleet/old 1 /Secret/shop/db"})
	if a.sync(""); len(a.cluster) != 1 {
		t.Fatal("the new app does not render the Secret, so the old one would delete it")
	}
	check("after the rename")
}

func TestARotationHappensOnce(t *testing.T) {
	plain := maps.Clone(reusing)
	plain["_password.tpl"] = `{{ define "password" }}{{ randAlphaNum 16 | b64enc }}{{ end }}`
	for name, chart := range map[string]templates{"plain": plain, "by lookup": reusing} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := newApp(t, chart)
			rotate := func(rotation string) { a.state.Rotation = rotation; a.sync("") }
			rotate("one")
			check := a.expect("db/a", "db/b", "pod/checksum")
			rotate("one")
			check("with the annotation that the app began with")

			a.state.Rotation = "two only db/b"
			if _, err := a.render(""); err != nil {
				t.Fatal(err)
			}
			a.sync("the-last-sync: failed")
			check("for one key", "db/b", "pod/checksum")
			rotate("two only db/b")
			check("at the next change")
			backup := a.state
			rotate("three")
			check("for all", "db/a", "db/b", "pod/checksum")
			for _, earlier := range []string{"two only db/b", "one", "", "three"} {
				rotate(earlier)
				check("at a rollback to " + earlier)
			}
			a.state = backup
			rotate(backup.Rotation)
			rotate("three")
			check("on a restored hub")
			a.state = generated.State{Namespace: "shop", Adopting: true}
			rotate("three")
			check("in an app that is created anew")

			a.state.Rotation = "four only db/typo"
			if _, err := a.render(""); err == nil || !strings.Contains(err.Error(), `"db/typo"`) {
				t.Errorf("a key that does not exist gives %v", err)
			}
		})
	}
}
