package index

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/controller/app/decide"
	"flotilla.dev/flotilla/fleet/internal/controller/app/refs"
	"flotilla.dev/flotilla/fleet/internal/controller/parent"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/project"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestMain(m *testing.M) { e2e.Main(m, sandbox.ClusterOptions{}) }

// shift is a cluster on which one commit has moved the object of each app to the app before it.
type shift struct {
	*Finder
	env  *e2e.Env
	apps []*v1alpha1.FleetApp
	pins []string
}

func objectOf(i int) v1alpha1.ObjectRef {
	return v1alpha1.ObjectRef{Kind: "ConfigMap", Namespace: "shop", Name: fmt.Sprint("object-", i)}
}

func newShift(t testing.TB, count int) *shift {
	ctx, e := t.Context(), e2e.New(t)
	commit := func(by int) []string {
		files := gitserver.Files{}
		for i := range count {
			files[fmt.Sprintf("app-%d/a.yaml", i)] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + objectOf(i+by).Name + "}}"
		}
		return []string{e.Commit(files)}
	}
	s, before := &shift{env: e}, commit(0)
	s.pins = commit(1)
	e.Apply("{apiVersion: flotilla.dev/v1alpha1, kind: FleetCluster, metadata: {name: dev}, spec: {server: 'https://dev.invalid', secretRef: {name: dev}}}")
	index := New(func(types.NamespacedName) {})
	for i := range count {
		app := &v1alpha1.FleetApp{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: fmt.Sprint("app-", i)}}
		app.Spec.Source, app.Spec.Destination = &v1alpha1.Source{RepoURL: e.Repo.URL, Path: app.Name}, v1alpha1.Destination{Name: "dev", Namespace: "shop"}
		e2e.Must(t, e.Hub.Client.Create(ctx, app))
		index.Update(app, &decide.Render{Spec: &app.Spec, Pins: before, Refs: refs.Set{objectOf(i)}})
		s.apps = append(s.apps, app)
	}
	h, err := hub.Connect(ctx, e.Hub.Config, e.Namespace, "r0", nil)
	e2e.Must(t, err)
	e2e.Must(t, h.Summaries.NewShare().OwnClusters(ctx, "dev"))
	projects, err := project.Load(ctx, h)
	e2e.Must(t, err)
	sources, err := source.New(source.Options{Dir: t.TempDir()})
	e2e.Must(t, err)
	renderer, err := render.New(render.Options{Sources: sources})
	e2e.Must(t, err)
	t.Cleanup(renderer.Close)
	s.Finder = &Finder{Hub: h, Placement: NewPlacement(h, projects), Parents: &parent.Tracker{Hub: h}, Renderer: renderer, Generated: NewGenerated(nil), Cluster: "dev", Index: index}
	return s
}

// findAll has every app search at once, and checks where each is told that its object goes.
func (s *shift) findAll(t testing.TB) []*Successors {
	found := make([]*Successors, len(s.apps))
	var group sync.WaitGroup
	for i, app := range s.apps {
		group.Go(func() {
			want := ""
			if i > 0 {
				want = Key(s.apps[i-1]).String()
			}
			found[i] = s.Find(t.Context(), app, s.pins, render.Capabilities{})
			elsewhere := s.Index.Elsewhere(Key(app), refs.Set{objectOf(i + 1)}, found[i])
			if got, _ := elsewhere(objectOf(i)); got != want {
				t.Errorf("the object of %s goes to %q, want %q. The doubt is %q", app.Name, got, want, found[i].Doubt)
			}
		})
	}
	group.Wait()
	return found
}

// BenchmarkEveryAppPrunes should take the same time for each app, however many there are.
func BenchmarkEveryAppPrunes(b *testing.B) {
	for _, count := range []int{25, 100, 400} {
		b.Run(fmt.Sprint(count, "-apps"), func(b *testing.B) {
			s := newShift(b, count)
			for b.Loop() {
				s.findAll(b)
			}
			b.ReportMetric(float64(b.Elapsed()/time.Microsecond)/float64(b.N*count), "µs/app")
		})
	}
}

func TestAppsThatAskTogetherShareASearchAndKeepTheirOwnAnswers(t *testing.T) {
	s := newShift(t, 5)
	// An app that cannot be rendered is a doubt for all but itself.
	s.pins = []string{s.env.Commit(gitserver.Files{"app-4/a.yaml": "{"})}
	// No search begins while another seems to run.
	q := questionOf(s.apps[0], s.pins)
	s.next = map[question]*request{q: nil}
	gone, leave := context.WithCancel(t.Context())
	leave()
	if found := s.Find(gone, s.apps[0], s.pins, render.Capabilities{}); found.Doubt == "" {
		t.Error("a search that never ran has no doubt")
	}
	answers := make(chan []*Successors)
	go func() { answers <- s.findAll(t) }()
	e2e.Eventually(t, "all have asked", func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if r := s.next[q]; r == nil || r.waiting < len(s.apps) {
			return errors.New("some have not")
		}
		return nil
	})
	s.serve(q)
	all := <-answers
	for i, found := range all {
		if found.surveys[0] != all[0].surveys[0] || strings.Contains(found.Doubt, "app app-4 cannot be rendered") != (i != 4) {
			t.Errorf("app %d has a search of its own, or the wrong doubt: %q", i, found.Doubt)
		}
	}
	if other, _ := s.Index.Elsewhere(Key(s.apps[0]), refs.Set{objectOf(1)}, all[0])(objectOf(1)); other != "" {
		t.Errorf("the object that has moved to the first app is rendered by %s", other)
	}
	if len(s.next) > 0 {
		t.Errorf("the finder keeps %v", s.next)
	}
}
