package check

import (
	"fmt"
	"slices"
	"time"
)

func (s *story) renew(replica, incarnation, state string) {
	s.request(product, claim{}, "patch", "fleet/leases/flotilla-replica-"+replica, fields{
		"metadata": fields{"annotations": fields{"flotilla.dev/replica-record": fmt.Sprintf(`{"state":%q}`, state)}},
		"spec":     fields{"holderIdentity": incarnation, "leaseDurationSeconds": 10},
	})
}

// live lets time pass in which both replicas keep their Leases.
func (s *story) live(d time.Duration) {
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

func (s *story) claim(name, replica, incarnation string) {
	c := claim{replica, keyOf(name), s.owners[name].epoch + 1}
	s.owners[name] = c
	s.report(claim{}, name, fields{"owner": replica, "incarnation": incarnation, "epoch": c.epoch})
}

func (s *story) release(name string) { s.report(claim{}, name, fields{"owner": "", "incarnation": ""}) }

// report writes the status of a cluster or the set.
func (s *story) report(c claim, name string, status fields) {
	s.request(product, c, "patch", "fleet/"+keyOf(name).String()+"/status", fields{"status": status})
}

func (s *story) connect(cluster string) {
	s.request(product, s.owners[cluster], "get", cluster+"/namespaces/"+cluster, nil)
	s.vouch(cluster)
}

func (s *story) vouch(cluster string) {
	s.report(s.owners[cluster], cluster, fields{"checkedEpoch": s.owners[cluster].epoch, "connection": fields{"state": "Connected"}})
}

// failOver lets r0's Lease expire and gives a cluster to r1. It returns the claim that has ended.
func (s *story) failOver(cluster string) *claim {
	old := s.owners[cluster]
	s.wait(10 * time.Second)
	s.renew("r0", "a.1", "Expired")
	s.claim(cluster, "r1", "b.1")
	s.connect(cluster)
	return &old
}

func (s *story) commit(version string) {
	s.history.Commits = append(s.history.Commits, Commit{"sha" + version, s.now, map[string][]Object{"web": commits[version]}})
}

func (s *story) give(app, version string) {
	s.request(product, s.owners["web"], "update", "fleet/fleetapps/"+app, fields{
		"spec": fields{"release": fields{"name": "r" + version, "revisions": []string{"sha" + version}}},
	})
}

// status writes an app's status: a wait with its cause, but for what changes says.
func (s *story) status(app string, changes fields) {
	path := "fleet/fleetapps/" + app
	s.request(product, s.owners[app], "update", path+"/status", fields{"status": merged(fields{
		"observedGeneration": s.meta(path, "generation"), "release": s.objects[path]["spec"].(fields)["release"].(fields)["name"],
		"sync": fields{"status": "OutOfSync"}, "health": fields{"status": "Progressing", "message": "starting"},
		"conditions": []fields{{"type": "Ready", "status": "False", "reason": "Syncing", "message": "starting"}},
	}, changes)})
}

func (s *story) begin(app, version, id string) {
	s.beginWith(app, version, id, true)
}

func (s *story) beginWith(app, version, id string, automated bool) {
	s.status(app, fields{"operationState": fields{
		"id": id, "phase": "Running", "message": "starting", "syncResult": fields{"revision": "sha" + version},
		"operation": fields{"initiatedBy": fields{"automated": automated}, "sync": fields{"prune": true}},
	}})
}

func (s *story) succeed(app string) {
	s.status(app, fields{"operationState": fields{"phase": "Succeeded"}})
}

func (s *story) prove(app string) {
	s.status(app, fields{
		"sync": fields{"status": "Synced"}, "health": fields{"status": "Healthy"}, "conditions": []fields{{"type": "Ready", "status": "True"}},
	})
}

func manifest(version string) fields {
	return fields{"metadata": fields{"annotations": fields{AnnotationVersion: version}}, "spec": fields{"replicas": 1}}
}

func (s *story) apply(app, object, version string) {
	s.request(product, s.owners[app], "patch", app+"/"+object, manifest(version))
}

func (s *story) remove(app, object string) {
	s.request(product, s.owners[app], "delete", app+"/"+object, nil)
}

func (s *story) edit(app, object, version string) {
	s.request(admin, claim{}, "patch", app+"/"+object, manifest(version))
}

func (s *story) swap(app, object string) {
	s.request(admin, claim{}, "delete", app+"/"+object, nil)
	s.edit(app, object, "1")
}

func (s *story) rolledOut(app string) {
	path := app + "/deployments/web"
	s.request(controller, claim{}, "update", path+"/status", fields{"status": fields{
		"observedGeneration": s.meta(path, "generation"), "replicas": 1, "updatedReplicas": 1, "availableReplicas": 1,
	}})
}

func (s *story) startHook(app, version, id string, attempt int) {
	run := fields{"metadata": fields{"annotations": fields{"flotilla.dev/hook-run": fmt.Sprintf("%s PreSync %d", id, attempt)}}}
	s.request(product, s.owners[app], "patch", app+"/jobs/migrate-x", merged(manifest(version), run))
}

// endHook takes "Complete" or "Failed".
func (s *story) endHook(app, how string) {
	s.request(controller, claim{}, "update", app+"/jobs/migrate-x/status", fields{"status": fields{"conditions": []fields{{"type": how, "status": "True"}}}})
	s.remove(app, "jobs/migrate-x")
}

// work does all of an operation in the cluster, but for the parts that it is told to omit.
func (s *story) work(app, version, id string, omit ...string) {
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
func (s *story) start(version string) {
	s.commit(version)
	s.give("dev", version)
	s.begin("dev", version, "op")
}

func (s *story) sync(app, version string) {
	id := fmt.Sprint("op", s.revision)
	s.give(app, version)
	s.begin(app, version, id)
	s.work(app, version, id)
	s.succeed(app)
	s.prove(app)
}

func (s *story) rollOut(version string) {
	s.commit(version)
	s.sync("dev", version)
	s.sync("prod", version)
	s.report(s.owners["web"], "web", fields{"completedRelease": "r" + version})
}
