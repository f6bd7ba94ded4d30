package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// model is a History, sorted by object.
type model struct {
	History
	// hub has the objects of the hub's namespace, and hubWrites all of flotilla's writes to them.
	hub       map[ref]*timeline
	hubWrites []*write
	// memberWrites are all of flotilla's writes to members.
	memberWrites []memberWrite
	// made tells, for each log, when the write arrived that made a resourceVersion.
	made  map[*Log]map[int64]time.Time
	apps  []*app
	steps map[string][]*step
	dirs  map[string]*dir
	lives map[ref][]life
	terms map[string]*term

	tallies    map[Rule]*Tally
	violations []Violation
}

// memberWrite is a write and its place. The place is known as far as the workload has one for it.
type memberWrite struct {
	*write
	log     *Log
	cluster string
	app     *app
	object  *objectLog
	// data is set for one of History.Data, which has no app and no object.
	data bool
}

type app struct {
	App
	*timeline
	dir     *dir
	objects map[ref]*objectLog
	// healthy remembers when the app's cluster first had each content whole and working.
	healthy map[*content]moment
}

func newModel(h History) (*model, error) {
	if h.Hub == nil || h.Until.IsZero() {
		return nil, errors.New("a History needs Hub and Until")
	}
	w := &model{
		History: h, hub: map[ref]*timeline{}, made: map[*Log]map[int64]time.Time{},
		dirs: readDirs(h.Commits), tallies: map[Rule]*Tally{},
	}
	for _, a := range h.Apps {
		if !slices.ContainsFunc(h.Clusters, func(c Cluster) bool { return c.Name == a.Cluster }) {
			return nil, fmt.Errorf("the app %s is on the cluster %q, which the History lacks", a.Name, a.Cluster)
		}
		w.apps = append(w.apps, newApp(a, w.timeline(ref{"fleetapps", a.Name}), cmp.Or(w.dirs[a.Dir], &dir{})))
	}
	w.readSteps()
	if err := w.readHub(); err != nil {
		return nil, err
	}
	read := map[*Log]bool{}
	for _, c := range h.Clusters {
		if read[c.Log] {
			continue
		}
		read[c.Log] = true
		if err := w.readMembers(c.Log); err != nil {
			return nil, err
		}
	}
	w.readClaims()
	return w, nil
}

func newApp(spec App, life *timeline, d *dir) *app {
	a := &app{App: spec, timeline: life, dir: d, objects: map[ref]*objectLog{}, healthy: map[*content]moment{}}
	for _, c := range d.contents {
		for key, o := range c.objects {
			if a.objects[key] == nil {
				a.objects[key] = &objectLog{ref: key, hook: o.Hook}
			}
		}
	}
	return a
}

func (w *model) timeline(key ref) *timeline {
	if w.hub[key] == nil {
		w.hub[key] = &timeline{}
	}
	return w.hub[key]
}

func (w *model) read(log *Log) ([]write, error) {
	writes, err := log.until(w.Until)
	made := map[int64]time.Time{}
	for i := range writes {
		// A write that changes nothing answers with a resourceVersion that is not its own.
		switch wr := &writes[i]; {
		case wr.outcome != accepted || wr.deletes() || wr.sent == nil:
		case wr.created, wr.sent.revision != 0 && wr.sent.revision != wr.got.revision, wr.by == theTest && wr.sent.version != "":
			if _, known := made[wr.got.revision]; !known {
				made[wr.got.revision] = wr.received
			}
		}
	}
	w.made[log] = made
	return writes, err
}

func (w *model) onHub(log *Log, wr *write) bool { return log == w.Hub && wr.namespace == w.Namespace }

func (w *model) readHub() error {
	writes, err := w.read(w.Hub)
	if err != nil {
		return err
	}
	var nameless []*write
	for i := range writes {
		wr := &writes[i]
		if !w.onHub(w.Hub, wr) {
			continue
		}
		if wr.by == flotilla {
			w.hubWrites = append(w.hubWrites, wr)
		}
		if wr.name == "" {
			nameless = append(nameless, wr)
		} else {
			w.timeline(ref{wr.resource, wr.name}).add(wr)
		}
	}
	for key, t := range w.hub {
		t.settle()
		// A create whose answer was lost may have been of any object that was not there yet.
		for _, wr := range nameless {
			if wr.resource == key.resource && (len(t.states) == 0 || wr.received.Before(t.states[0].answered)) {
				t.add(wr)
			}
		}
	}
	return nil
}

func (w *model) readMembers(log *Log) error {
	writes, err := w.read(log)
	if err != nil {
		return err
	}
	for i := range writes {
		wr := memberWrite{write: &writes[i], log: log}
		if w.onHub(log, wr.write) {
			continue
		}
		w.place(&wr)
		if wr.object != nil {
			wr.object.add(wr.write)
		}
		if wr.by == flotilla {
			w.memberWrites = append(w.memberWrites, wr)
		}
	}
	return nil
}

func (w *model) place(wr *memberWrite) {
	for _, c := range w.Clusters {
		if c.Log == wr.log && (len(c.Namespaces) == 0 || slices.Contains(c.Namespaces, wr.namespace)) {
			wr.cluster = c.Name
		}
	}
	wr.data = slices.ContainsFunc(w.Data, func(o Object) bool { return o.Resource == wr.resource && o.Name == wr.name })
	generated := wr.name[:strings.LastIndex(wr.name, "-")+1]
	for _, name := range []string{wr.name, generated} {
		for _, a := range w.apps {
			if a.Cluster != wr.cluster || a.Namespace != wr.namespace {
				continue
			}
			if t := a.objects[ref{wr.resource, name}]; t != nil {
				wr.app, wr.object = a, t
				return
			}
		}
	}
}
