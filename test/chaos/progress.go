package chaos

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"
)

// Progress is what got done while faults went on. All of it is seen on the members.
type Progress struct {
	// Releases reached every cluster, and Broken ones the first.
	Releases, Broken int
	// Operations created a hook, and Hooks were created.
	Operations, Hooks int
	Prunes            int
	// OwnerChanges counts the times that a cluster was asked by another replica than before, in a later epoch.
	OwnerChanges int
	// Drifts and Swaps are the workload's own edits of the clusters.
	Drifts, Swaps int
	// Episodes were played to their end on the set shop, and Upheavals on the set db.
	Episodes, Upheavals int
}

func (p Progress) counts() []int {
	return []int{p.Releases, p.Broken, p.Operations, p.Hooks, p.Prunes, p.OwnerChanges, p.Drifts, p.Swaps, p.Episodes, p.Upheavals}
}

// Reaches reports whether no count is below that of least.
func (p Progress) Reaches(least Progress) bool {
	return slices.EqualFunc(p.counts(), least.counts(), func(got, want int) bool { return got >= want })
}

func (p Progress) String() string {
	return fmt.Sprintf("%d releases, %d broken ones, %d operations, %d hooks, %d prunes, %d changes of owner, %d drifts, %d swaps, %d episodes, %d upheavals",
		p.Releases, p.Broken, p.Operations, p.Hooks, p.Prunes, p.OwnerChanges, p.Drifts, p.Swaps, p.Episodes, p.Upheavals)
}

// span is a time of faults. to is zero while it lasts.
type span struct{ from, to time.Time }

func (s span) holds(t time.Time) bool { return t.After(s.from) && (s.to.IsZero() || t.Before(s.to)) }

var (
	claimOfRequest  = regexp.MustCompile(`\(replica (\S+); FleetCluster (\S+); epoch (\d+)\)$`)
	operationOfHook = regexp.MustCompile(`"flotilla.dev/mark":"\S+ \S+ (\S+ \d+) `)
)

func (w *workload) progress(spans []span) (Progress, error) {
	p := Progress{Releases: int(w.releases.Load()), Broken: int(w.broken.Load()), Drifts: int(w.drifts.Load()), Swaps: int(w.swaps.Load())}
	p.Episodes, p.Upheavals = int(w.episodes.Load()), int(w.upheavals.Load())
	operations, claims, owners := map[string]bool{}, map[string]bool{}, map[string]string{}
	for _, server := range []string{wholeServer, sharedServer} {
		requests, err := w.fleet.servers[server].Audit()
		if err != nil {
			return p, err
		}
		for _, r := range requests {
			if r.User != w.fleet.User || r.Code >= 300 {
				continue
			}
			counts := slices.ContainsFunc(spans, func(s span) bool { return s.holds(r.Received) })
			if claim := claimOfRequest.FindStringSubmatch(r.UserAgent); claim != nil && !claims[claim[0]] {
				replica, cluster := claim[1], claim[2]
				if counts && owners[cluster] != replica {
					p.OwnerChanges++
				}
				claims[claim[0]], owners[cluster] = true, replica
			}
			switch {
			case !counts || !r.IsWrite():
			case r.Resource == "configmaps" && r.Verb == "delete":
				p.Prunes++
			case r.Resource == "jobs" && r.Code == http.StatusCreated:
				p.Hooks++
				if operation := operationOfHook.FindSubmatch(r.Body); operation != nil {
					operations[string(operation[1])] = true
				}
			}
		}
	}
	p.Operations = len(operations)
	return p, nil
}
