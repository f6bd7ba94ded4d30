package health

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// sample is a status that an operator wrote, and what Argo CD's tests call it.
type sample struct {
	file string
	obj  *unstructured.Unstructured
	want v1alpha1.HealthCode
}

// heldOut picks the third of the API groups that is kept from view while conventions and rules are written.
func heldOut(file string) bool {
	group, _, _ := strings.Cut(file, "/")
	sum := sha256.Sum256([]byte(group))
	return binary.BigEndian.Uint64(sum[:])%3 == 0
}

func readCorpus(t *testing.T, dir fs.FS) (samples []sample) {
	read := func(file string, into any) {
		data, err := fs.ReadFile(dir, file)
		if err == nil {
			err = yaml.Unmarshal(data, into)
		}
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
	}
	indexes, err := fs.Glob(dir, "*/*/health_test.yaml")
	if err != nil || len(indexes) == 0 {
		t.Fatalf("found no GROUP/KIND/health_test.yaml: %v", err)
	}
	for _, file := range indexes {
		var index struct {
			Tests []struct {
				InputPath    string
				HealthStatus v1alpha1.HealthStatus
			}
		}
		read(file, &index)
		for _, test := range index.Tests {
			s := sample{path.Join(path.Dir(file), test.InputPath), &unstructured.Unstructured{}, test.HealthStatus.Status}
			read(s.file, &s.obj.Object)
			samples = append(samples, s)
		}
	}
	return samples
}

type share struct{ hits, of int }

func (s *share) count(hit bool) {
	if s.of++; hit {
		s.hits++
	}
}

func (s share) percent() float64 { return 100 * float64(s.hits) / float64(max(s.of, 1)) }
func (s share) String() string   { return fmt.Sprintf("%d/%d (%.1f%%)", s.hits, s.of, s.percent()) }

// score counts, of the samples that Argo CD calls one thing, those that read Healthy with no rule of a user.
type score struct {
	degraded, progressing, healthy share
	// lapsed is progressing once the wait for a first status is over, and failing the Degraded that read Degraded.
	lapsed, failing share
	// scripted are the samples that agree when the directory's own scripts are the rules.
	scripted share
}

func (s *score) add(one sample, plain, scripted v1alpha1.HealthStatus) {
	green := plain.Status == v1alpha1.HealthHealthy
	switch one.want {
	case v1alpha1.HealthDegraded:
		s.degraded.count(green)
		s.failing.count(plain.Status == v1alpha1.HealthDegraded)
	case v1alpha1.HealthProgressing:
		s.progressing.count(green)
		s.lapsed.count(green || strings.HasPrefix(plain.Message, "it has no status yet"))
	case v1alpha1.HealthHealthy:
		s.healthy.count(green)
	}
	s.scripted.count(scripted.Status == one.want)
}

// TestCorpus measures a directory in the layout of Argo CD's resource_customizations. It names no
// sample of the held-out groups.
func TestCorpus(t *testing.T) {
	root := os.Getenv("FLOTILLA_HEALTH_CORPUS")
	if root == "" {
		t.Skip("FLOTILLA_HEALTH_CORPUS names no directory")
	}
	data, err := ReadScripts(os.DirFS(root))
	if err != nil {
		t.Fatal(err)
	}
	withScripts, err := New(Source{Data: data})
	if err != nil {
		t.Fatal(err)
	}
	var open, held, whole score
	for _, one := range readCorpus(t, os.DirFS(root)) {
		plain, scripted := (*Assessor)(nil).Of(one.obj), withScripts.Of(one.obj)
		if whole.add(one, plain, scripted); heldOut(one.file) {
			held.add(one, plain, scripted)
			continue
		}
		open.add(one, plain, scripted)
		if (plain.Status == v1alpha1.HealthHealthy) != (one.want == v1alpha1.HealthHealthy) {
			t.Logf("%s: want %s, got %s: %.150s", one.file, one.want, plain.Status, plain.Message)
		}
		if scripted.Status != one.want {
			t.Logf("%s: want %s, its script gives %s: %.150s", one.file, one.want, scripted.Status, scripted.Message)
		}
	}
	for i, s := range []score{open, held, whole} {
		t.Logf("%s: read Healthy: of the Degraded %s, of the Progressing %s (%s if no first status ever comes), of the Healthy %s; Degraded that read Degraded %s; agree with the scripts %s",
			[]string{"open groups", "held-out groups", "all"}[i], s.degraded, s.progressing, s.lapsed, s.healthy, s.failing, s.scripted)
	}
	if whole.degraded.percent() > 3 || whole.progressing.percent() > 15 || whole.healthy.percent() < 90 || whole.scripted.percent() < 99 {
		t.Error("want at most 3% of the Degraded, at most 15% of the Progressing and at least 90% of the Healthy to read Healthy, and 99% to agree with the scripts")
	}
}
