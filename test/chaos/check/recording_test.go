package check

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// fields is a JSON object.
type fields = map[string]any

// recording writes the audit logs of a set "web" with the apps "dev" and then "prod". Each app has a
// cluster and a namespace of its own name, on one API server.
type recording struct {
	t            *testing.T
	now          time.Time
	revision     int
	hub, members *os.File
	history      History
	// objects are as the servers hold them, by path.
	objects map[string]fields
	// owners are the claims in effect, by the name of their cluster or set.
	owners map[string]claim
	// fate, if set, is that of the next request alone.
	fate fate
}

type fate struct {
	// code is the server's answer. With a 4xx the request changes nothing.
	code int
	// lost drops the line of the answer.
	lost bool
	// as replaces the claim.
	as *claim
	// edit changes the request's body.
	edit func(fields)
}

// commits has version 2 drop "old", and version 3 bring it back.
var commits = map[string][]Object{
	"1": {{"configmaps", "config", "1", false}, {"deployments", "web", "1", false}, {"configmaps", "old", "1", false}, {"jobs", "migrate-", "1", true}},
	"2": {{"configmaps", "config", "2", false}, {"deployments", "web", "2", false}, {"jobs", "migrate-", "2", true}},
	"3": {{"configmaps", "config", "2", false}, {"deployments", "web", "3", false}, {"configmaps", "old", "3", false}, {"jobs", "migrate-", "3", true}},
}

// newRecording begins once r0 owns all, and version 1 is everywhere.
func newRecording(t *testing.T) *recording {
	s := emptyRecording(t)
	s.renew("r0", "a.1", "Active")
	s.renew("r1", "b.1", "Active")
	for _, key := range []string{"web", "dev", "prod"} {
		s.claim(key, "r0", "a.1")
	}
	s.connect("dev")
	s.connect("prod")
	s.rollOut("1")
	return s
}

func emptyRecording(t *testing.T) *recording {
	s := &recording{t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), revision: 1, objects: map[string]fields{}, owners: map[string]claim{}}
	open := func(name string) (*os.File, *Log) {
		file, err := os.Create(filepath.Join(t.TempDir(), name))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { file.Close() })
		return file, OpenLog(file.Name())
	}
	var members *Log
	s.hub, s.history.Hub = open("hub")
	s.members, members = open("members")
	s.history.Namespace = "fleet"
	for step, name := range []string{"dev", "prod"} {
		s.history.Clusters = append(s.history.Clusters, Cluster{name, members, []string{name}})
		s.history.Apps = append(s.history.Apps, App{Name: name, Set: "web", Step: step, Cluster: name, Namespace: name, Dir: "web"})
	}
	return s
}

func (s *recording) judge() Report {
	s.t.Helper()
	s.history.Until = s.now.Add(time.Millisecond)
	report, err := Judge(s.history)
	if err != nil {
		s.t.Fatal(err)
	}
	return report
}

func (s *recording) wait(d time.Duration) { s.now = s.now.Add(d) }

func (s *recording) with(f fate) *recording {
	s.fate = f
	return s
}

func (s *recording) lost() *recording { return s.with(fate{lost: true}) }

var kinds = map[string]string{
	"fleetapps": "FleetApp", "fleetsets": "FleetSet", "fleetclusters": "FleetCluster", "leases": "Lease",
	"configmaps": "ConfigMap", "deployments": "Deployment", "jobs": "Job", "secrets": "Secret",
}

const (
	admin      = "sandbox:admin"
	controller = "sandbox:controller-manager"
	product    = "flotilla"
)

// request logs one request for NAMESPACE/RESOURCE/NAME[/status]. A patch is merged into the object.
func (s *recording) request(user string, c claim, verb, path string, patch fields) {
	f := s.fate
	s.fate = fate{}
	if f.as != nil {
		c = *f.as
	}
	parts := append(strings.Split(path, "/"), "")
	agent := "flotilla"
	if c != (claim{}) {
		agent += fmt.Sprintf(" (replica %s; %s %s; epoch %d)", c.replica, kinds[c.key.resource], c.key.name, c.epoch)
	}
	s.wait(10 * time.Millisecond)
	e := fields{
		"auditID": s.now.String(), "level": "RequestResponse", "stage": "RequestReceived", "verb": verb, "requestURI": path,
		"userAgent": agent, "user": fields{"username": user}, "requestReceivedTimestamp": s.now, "stageTimestamp": s.now,
		"objectRef": fields{"namespace": parts[0], "resource": parts[1], "name": parts[2], "subresource": parts[3]},
	}
	file := s.members
	if parts[0] == "fleet" {
		file = s.hub
	}
	s.log(file, e)
	s.wait(10 * time.Millisecond)
	if verb == "get" {
		return
	}
	key := strings.Join(parts[:3], "/")
	body := s.body(user, verb, key, patch)
	if f.edit != nil {
		f.edit(body)
	}
	code := f.code
	if code/100 != 4 {
		var own int
		if own, e["responseObject"] = s.serve(verb, key, patch); code == 0 {
			code = own
		}
	}
	e["stage"], e["stageTimestamp"], e["requestObject"], e["responseStatus"] = "ResponseComplete", s.now, body, fields{"code": code}
	if !f.lost {
		s.log(file, e)
	}
}

func (s *recording) body(user, verb, key string, patch fields) fields {
	guard := fields{"resourceVersion": "1"}
	if live := s.objects[key]; live != nil {
		meta := live["metadata"].(fields)
		guard = fields{"resourceVersion": meta["resourceVersion"], "uid": meta["uid"]}
	}
	if user == admin {
		guard = fields{}
	}
	if verb == "delete" {
		return fields{"kind": "DeleteOptions", "preconditions": guard}
	}
	return merged(patch, fields{"kind": kinds[strings.Split(key, "/")[1]], "metadata": guard})
}

func (s *recording) serve(verb, key string, patch fields) (code int, answer fields) {
	s.revision++
	live, parts := s.objects[key], strings.Split(key, "/")
	code = 200
	if verb == "delete" {
		delete(s.objects, key)
		return code, fields{"kind": "Status", "status": "Success", "details": fields{"uid": live["metadata"].(fields)["uid"]}}
	}
	if live == nil {
		code, live = 201, fields{"kind": kinds[parts[1]], "metadata": fields{"name": parts[2], "uid": fmt.Sprint("uid-", s.revision), "generation": 0}}
	}
	generation := live["metadata"].(fields)["generation"].(int)
	if _, asked := patch["operation"]; asked || patch["spec"] != nil {
		generation++
	}
	s.objects[key] = merged(merged(live, patch), fields{"metadata": fields{"resourceVersion": strconv.Itoa(s.revision), "generation": generation}})
	return code, s.objects[key]
}

func merged(base, patch fields) fields {
	out := fields{}
	maps.Copy(out, base)
	for key, value := range patch {
		if inner, ok := value.(fields); ok {
			old, _ := out[key].(fields)
			value = merged(old, inner)
		}
		out[key] = value
	}
	return out
}

func (s *recording) log(file *os.File, e fields) {
	line, err := json.Marshal(e)
	if err == nil {
		_, err = fmt.Fprintf(file, "%s,%s\n", eventStart, line[1:])
	}
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *recording) meta(path, field string) any { return s.objects[path]["metadata"].(fields)[field] }
