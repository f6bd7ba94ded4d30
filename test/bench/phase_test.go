package bench_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/virtual"
)

// phase measures one stretch of a fleet's life.
type phase struct {
	*fleet
	name        string
	meter       *meter
	saveProfile func()
	began       time.Time

	// These are set by end.
	took    time.Duration
	cpu     float64
	hubCPU  float64
	hub     sandbox.Requests
	members []virtual.Traffic
}

func (f *fleet) begin(name string) *phase {
	p := &phase{fleet: f, name: name, saveProfile: profile(f.Env, name)}
	for _, cluster := range f.clusters {
		cluster.TakeTraffic(f.User)
	}
	p.meter, p.began = startMeter(f.Env), time.Now()
	return p
}

// end prints what the phase cost, at once, since a later one may take long or fail.
func (p *phase) end() {
	p.took = time.Since(p.began)
	used, foreign := p.meter.finish()
	p.hubCPU = used[partyHub].cpu
	requests := map[string]int{}
	for _, cluster := range p.clusters {
		traffic := cluster.TakeTraffic(p.User)
		p.members = append(p.members, traffic)
		for class, n := range traffic.Requests {
			requests[class] += n
		}
	}
	p.saveProfile()
	p.hub = p.HubRequests().Since(p.began).Where(func(r sandbox.Request) bool { return r.Received.Sub(p.began) < p.took })

	p.printf("lasted %.1f s; CPU of the hub %.1f s (%.0f MiB), members %.1f s, etcd %.1f s, endpoints and harness %.1f s, all else on the machine %.1f s",
		p.took.Seconds(), p.hubCPU, used[partyHub].peak, used[partyMembers].cpu, used[partyEtcd].cpu, used[partyHarness].cpu, foreign)
	owned, peak := p.owned(), 0.0
	for _, replica := range p.Replicas {
		own, workers := used[replica.ID], used[replica.ID+partyWorkers]
		p.cpu, peak = p.cpu+own.cpu+workers.cpu, max(peak, own.peak)
		p.printf("%s: %d clusters, CPU %.2f s, resident %.0f MiB (%.0f of files), peak %.0f MiB; its render workers: CPU %.2f s, peak %.0f MiB",
			replica.ID, owned[replica.ID], own.cpu, own.resident, own.mapped, own.peak, workers.cpu, workers.peak)
		if replica.Running() {
			p.printf("%s: %s", replica.ID, p.runtimeOf(replica))
		}
	}
	p.printf("hub requests: %s", formatTally(p.hub.Tally()))
	p.printf("member requests: %s", formatTally(requests))
	p.report("cpu-s", p.cpu)
	p.report("peak-MiB", peak)
}

// runtimeOf says what a replica's memory is for.
func (p *phase) runtimeOf(replica *sandbox.Replica) string {
	read := func(name string) float64 {
		value, err := replica.Metric(p.T.Context(), name)
		e2e.Must(p.T, err)
		return value
	}
	return fmt.Sprintf("next collection at %.0f MiB of heap, which is %.0f%% above what is live; %.0f goroutines with %.0f MiB of stacks; it caches %.0f apps, and has read %.1f MiB of apps since its start",
		read("go_memstats_next_gc_bytes")/(1<<20), read("go_gc_gogc_percent"), read("go_goroutines"), read("go_memstats_stack_sys_bytes")/(1<<20),
		read("flotilla_hub_apps_cached"), read("flotilla_hub_app_read_bytes_total")/(1<<20))
}

func (p *phase) printf(format string, args ...any) {
	fmt.Printf("  %s: %s\n", p.name, fmt.Sprintf(format, args...))
}

func (p *phase) report(unit string, value float64) {
	p.printf("%.2f %s", value, unit)
	p.b.ReportMetric(value, p.name+"-"+unit)
}

func (p *phase) memberLists() (n float64) {
	for _, traffic := range p.members {
		n += float64(traffic.Lists)
	}
	return n
}

func formatTally(counts map[string]int) string {
	var parts []string
	total := 0
	for _, class := range slices.Sorted(maps.Keys(counts)) {
		parts, total = append(parts, fmt.Sprint(counts[class], " ", class)), total+counts[class]
	}
	return fmt.Sprintf("%d (%s)", total, strings.Join(parts, ", "))
}
