package check

import (
	"fmt"
	"slices"
	"time"
)

func (s *recording) renew(replica, incarnation, state string) {
	s.request(product, claim{}, "patch", "fleet/leases/flotilla-replica-"+replica, fields{
		"metadata": fields{"annotations": fields{"flotilla.dev/replica-record": fmt.Sprintf(`{"state":%q}`, state)}},
		"spec":     fields{"holderIdentity": incarnation, "leaseDurationSeconds": 10},
	})
}

// live lets time pass in which both replicas keep their Leases.
func (s *recording) live(d time.Duration) {
	s.wait(d)
	s.renew("r0", "a.1", "Active")
	s.renew("r1", "b.1", "Active")
}

func keyOf(name string) ref {
	if name == "web" {
		return ref{"fleetsets", name}
	}
	return ref{"fleetclusters", name}
}

func (s *recording) claim(name, replica, incarnation string) {
	c := claim{replica, keyOf(name), s.owners[name].epoch + 1}
	s.owners[name] = c
	s.report(claim{}, name, fields{"owner": replica, "incarnation": incarnation, "epoch": c.epoch})
}

func (s *recording) release(name string) {
	s.report(claim{}, name, fields{"owner": "", "incarnation": ""})
}

// report writes the status of a cluster or the set.
func (s *recording) report(c claim, name string, status fields) {
	s.request(product, c, "patch", "fleet/"+keyOf(name).String()+"/status", fields{"status": status})
}

func (s *recording) connect(cluster string) {
	s.request(product, s.owners[cluster], "get", cluster+"/namespaces/"+cluster, nil)
	s.vouch(cluster)
}

func (s *recording) vouch(cluster string) {
	s.report(s.owners[cluster], cluster, fields{"checkedEpoch": s.owners[cluster].epoch, "connection": fields{"state": "Connected"}})
}

// failOver lets r0's Lease expire and gives a cluster to r1. It returns the claim that has ended.
func (s *recording) failOver(cluster string) *claim {
	old := s.owners[cluster]
	s.wait(10 * time.Second)
	s.renew("r0", "a.1", "Expired")
	s.claim(cluster, "r1", "b.1")
	s.connect(cluster)
	return &old
}

func (s *recording) commit(version string) {
	s.history.Commits = append(s.history.Commits, Commit{"sha" + version, s.now, map[string][]Object{"web": commits[version]}})
}

func (s *recording) give(app, version string) {
	s.request(product, s.owners["web"], "update", "fleet/fleetapps/"+app, fields{
		"spec": fields{"release": fields{"name": "r" + version, "revisions": []string{"sha" + version}}},
	})
}

// status writes an app's status: a wait with its cause, but for what changes says.
func (s *recording) status(app string, changes fields) {
	path := "fleet/fleetapps/" + app
	s.request(product, s.owners[app], "update", path+"/status", fields{"status": merged(fields{
		"observedGeneration": s.meta(path, "generation"), "release": s.objects[path]["spec"].(fields)["release"].(fields)["name"],
		"sync": fields{"status": "OutOfSync"}, "health": fields{"status": "Progressing", "message": "starting"},
		"conditions": []fields{{"type": "Ready", "status": "False", "reason": "Syncing", "message": "starting"}},
	}, changes)})
}

func (s *recording) begin(app, version, id string) {
	s.beginWith(app, version, id, true)
}

func (s *recording) beginWith(app, version, id string, automated bool) {
	s.status(app, fields{"operationState": fields{
		"id": id, "phase": "Running", "message": "starting", "syncResult": fields{"revision": "sha" + version},
		"operation": fields{"initiatedBy": fields{"automated": automated}, "sync": fields{"prune": true}},
	}})
}

func (s *recording) succeed(app string) {
	s.status(app, fields{"operationState": fields{"phase": "Succeeded"}})
}

func (s *recording) prove(app string) {
	s.status(app, fields{
		"sync": fields{"status": "Synced"}, "health": fields{"status": "Healthy"}, "conditions": []fields{{"type": "Ready", "status": "True"}},
	})
}

func manifest(version string) fields {
	return fields{"metadata": fields{"annotations": fields{AnnotationVersion: version}}, "spec": fields{"replicas": 1}}
}

func (s *recording) apply(app, object, version string) {
	s.request(product, s.owners[app], "patch", app+"/"+object, manifest(version))
}

func (s *recording) remove(app, object string) {
	s.request(product, s.owners[app], "delete", app+"/"+object, nil)
}

func (s *recording) edit(app, object, version string) {
	s.request(admin, claim{}, "patch", app+"/"+object, manifest(version))
}

func (s *recording) swap(app, object string) {
	s.request(admin, claim{}, "delete", app+"/"+object, nil)
	s.edit(app, object, "1")
}

func (s *recording) rolledOut(app string) {
	path := app + "/deployments/web"
	s.request(controller, claim{}, "update", path+"/status", fields{"status": fields{
		"observedGeneration": s.meta(path, "generation"), "replicas": 1, "updatedReplicas": 1, "availableReplicas": 1,
	}})
}

func (s *recording) startHook(app, version, id string, attempt int) {
	run := fields{"metadata": fields{"annotations": fields{"flotilla.dev/hook-run": fmt.Sprintf("%s PreSync %d", id, attempt)}}}
	s.request(product, s.owners[app], "patch", app+"/jobs/migrate-x", merged(manifest(version), run))
}

// endHook takes "Complete" or "Failed".
func (s *recording) endHook(app, how string) {
	s.request(controller, claim{}, "update", app+"/jobs/migrate-x/status", fields{"status": fields{"conditions": []fields{{"type": how, "status": "True"}}}})
	s.remove(app, "jobs/migrate-x")
}

// work does all of an operation in the cluster, but for the parts that it is told to omit.
func (s *recording) work(app, version, id string, omit ...string) {
	do := func(part string) bool { return !slices.Contains(omit, part) }
	if do("hook") {
		s.startHook(app, version, id, 0)
		s.endHook(app, "Complete")
	}
	for _, o := range commits[version] {
		if !o.Hook && do(o.Name) {
			s.apply(app, o.Resource+"/"+o.Name, o.Version)
		}
	}
	if do("pods") {
		s.rolledOut(app)
	}
	if version == "2" && do("prune") && s.objects[app+"/configmaps/old"] != nil {
		s.remove(app, "configmaps/old")
	}
}

// start commits a version, and begins its operation "op" in dev.
func (s *recording) start(version string) {
	s.commit(version)
	s.give("dev", version)
	s.begin("dev", version, "op")
}

func (s *recording) sync(app, version string) {
	id := fmt.Sprint("op", s.revision)
	s.give(app, version)
	s.begin(app, version, id)
	s.work(app, version, id)
	s.succeed(app)
	s.prove(app)
}

func (s *recording) rollOut(version string) {
	s.commit(version)
	s.sync("dev", version)
	s.sync("prod", version)
	s.report(s.owners["web"], "web", fields{"completedRelease": "r" + version})
}
