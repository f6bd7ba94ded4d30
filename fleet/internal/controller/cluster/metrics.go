package cluster

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("flotilla_"+name, help, append([]string{"cluster"}, labels...), nil)
}

var (
	connected    = describe("cluster_connected", "1 while the cluster's API server answers.")
	lastContact  = describe("cluster_seconds_since_contact", "Time since the cluster's API server last answered, or since it was claimed.")
	objects      = describe("cache_objects", "Objects in the cache.")
	objectBytes  = describe("cache_bytes", "Size of the cached objects.")
	fileBytes    = describe("cache_file_bytes", "Size of the cache file.")
	relists      = describe("cache_relists_total", "Completed lists of a kind.", "reason")
	differences  = describe("cache_audit_differences_total", "Objects that an audit found wrong.")
	unknownKinds = describe("cache_unknown_kinds", "Kinds that apps use and that cannot be watched.")
	degraded     = describe("cache_degraded", "1 while the cache file cannot be written.")
	setAside     = describe("cache_files_set_aside_total", "Cache files that could not be trusted.")
)

// collector reads the served clusters at each scrape, so a cluster that moves away leaves no series.
type collector struct{ *Controller }

func (collector) Describe(out chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{connected, lastContact, objects, objectBytes, fileBytes, relists, differences, unknownKinds, degraded, setAside} {
		out <- d
	}
}

func (c collector) Collect(out chan<- prometheus.Metric) {
	// A cluster that was deleted and made again can be served twice for a moment.
	reported := map[string]bool{}
	for _, r := range c.reconcilers() {
		if name := r.key.Name; !reported[name] {
			reported[name] = true
			collect(out, name, r.link)
		}
	}
}

func collect(out chan<- prometheus.Metric, name string, l *link) {
	gauge := func(d *prometheus.Desc, value float64) {
		out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, name)
	}
	counter := func(d *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(d, prometheus.CounterValue, float64(value), append([]string{name}, labels...)...)
	}
	cluster := l.cluster.Load()
	gauge(connected, oneIf(cluster != nil && cluster.State().Connected))
	if cluster == nil {
		gauge(lastContact, time.Since(l.began).Seconds())
		return
	}
	stats := cluster.CacheStats()
	gauge(lastContact, min(time.Since(stats.LastContact), time.Since(l.began)).Seconds())
	gauge(objects, float64(stats.Objects))
	gauge(objectBytes, float64(stats.Bytes))
	gauge(fileBytes, float64(stats.FileBytes))
	gauge(unknownKinds, float64(len(stats.Unknown)))
	gauge(degraded, oneIf(stats.Degraded != ""))
	counter(differences, stats.AuditDifferences)
	counter(setAside, stats.FilesSetAside)
	for reason, count := range stats.Lists {
		counter(relists, count, reason)
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
