package engine_test

import (
	"testing"

	"flotilla.dev/flotilla/test/sandbox"
)

func TestAnOperationAsksOnceForANewObjectAndTakesOverOneThatComesMeanwhile(t *testing.T) {
	s := newSite(t)
	s.member.Kubelet.Override(s.ns, "migrate:1", "hang")
	// An apply refuses these ports, so the Deployment is created by another request.
	twoPorts := deployment("late", "image: web:1, ports: [{name: http, containerPort: 80}, {name: metrics, containerPort: 80}]")
	a := s.app("web").render(job("migrate", "migrate:1", hook("PreSync")), configMap("new", "v: ours"), configMap("late", "v: ours"), twoPorts)
	a.begin().waits("migrate")

	s.create("someone", configMap("late", "v: theirs"))
	s.create("someone", deployment("late", "image: web:0"))
	s.member.Kubelet.Override(s.ns, "migrate:1", "ready")
	a.succeeds()
	if gets := s.requests().For("configmaps", "new").Where(func(r sandbox.Request) bool { return r.Verb == "get" }); len(gets) != 1 {
		t.Errorf("want one question for the new object:\n%s", gets)
	}
	s.wantField(configMap("late", ""), "data.v", "ours")
	a.staysSynced()
}
