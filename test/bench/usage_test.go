package bench_test

import (
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/procfs"

	"flotilla.dev/flotilla/test/e2e"
)

const sampleEvery = 200 * time.Millisecond

// usage is what some processes took during a phase.
type usage struct {
	cpu float64
	// peak and resident are in MiB: the highest sample, and the last.
	peak, resident float64
	// mapped is the part of resident that is pages of files: the program and the caches.
	mapped float64
}

// The processes that are no replica.
const (
	partyHub     = "hub"
	partyMembers = "members"
	partyEtcd    = "etcd"
	partyHarness = "harness"
	// partyWorkers follows a replica's ID.
	partyWorkers = " workers"
)

// meter samples /proc, which unlike a scrape costs the replicas nothing and also shows their render workers.
type meter struct {
	fs      procfs.FS
	hubFlag string
	stop    func()

	// parties and last are by process ID.
	parties map[int]string
	last    map[int]float64
	used    map[string]usage
	busy    float64
}

func startMeter(e *e2e.Env) *meter {
	fs, err := procfs.NewDefaultFS()
	e2e.Must(e.T, err)
	_, port, _ := strings.Cut(e.Hub.Address, ":")
	m := &meter{fs: fs, hubFlag: "--secure-port=" + port, parties: map[int]string{}, last: map[int]float64{}, used: map[string]usage{}}
	m.sample()
	clear(m.used)
	m.busy = m.machineBusy()
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for ticks := time.Tick(sampleEvery); ; {
			select {
			case <-ticks:
				m.sample()
			case <-done:
				return
			}
		}
	})
	m.stop = sync.OnceFunc(func() { close(done); running.Wait() })
	e.T.Cleanup(m.stop)
	return m
}

// finish returns each party's usage, and the processor time that went to all else on the machine.
func (m *meter) finish() (used map[string]usage, foreign float64) {
	m.stop()
	m.sample()
	for pid, party := range m.parties {
		if process, err := m.fs.Proc(pid); err == nil && party != "" {
			status, _ := process.NewStatus() // It may have just ended.
			u := m.used[party]
			u.mapped += float64(status.RssFile) / (1 << 20)
			m.used[party] = u
		}
	}
	foreign = m.machineBusy() - m.busy
	for _, u := range m.used {
		foreign -= u.cpu
	}
	return m.used, max(foreign, 0)
}

func (m *meter) machineBusy() float64 {
	stat, _ := m.fs.Stat() // Without it the figure is 0.
	return stat.CPUTotal.User + stat.CPUTotal.Nice + stat.CPUTotal.System
}

func (m *meter) sample() {
	all, _ := m.fs.AllProcs()
	resident := map[string]float64{}
	for _, process := range all {
		party, known := m.parties[process.PID]
		if known && party == "" {
			continue
		}
		stat, err := process.Stat()
		if err != nil {
			continue // It has just ended.
		}
		if !known {
			if party, known = m.partyOf(process, stat); known {
				m.parties[process.PID] = party
			}
		}
		if party == "" {
			continue
		}
		u := m.used[party]
		u.cpu += stat.CPUTime() - m.last[process.PID]
		m.used[party], m.last[process.PID] = u, stat.CPUTime()
		resident[party] += float64(stat.ResidentMemory()) / (1 << 20)
	}
	for party, u := range m.used {
		m.used[party] = usage{cpu: u.cpu, peak: max(u.peak, resident[party]), resident: resident[party]}
	}
}

// partyOf is not sure of a child of the benchmark that may not have started its program yet.
func (m *meter) partyOf(process procfs.Proc, stat procfs.ProcStat) (party string, sure bool) {
	if process.PID == os.Getpid() {
		return partyHarness, true
	}
	if stat.PPID != os.Getpid() {
		if parent := m.parties[stat.PPID]; parent != "" {
			return parent + partyWorkers, true
		}
		return "", true
	}
	args, _ := process.CmdLine()
	switch id := slices.Index(args, "--id"); {
	case id > 0:
		return args[id+1], true
	case slices.Contains(args, m.hubFlag):
		return partyHub, true
	case stat.Comm == "kube-apiserver":
		return partyMembers, true
	case stat.Comm == "etcd":
		return partyEtcd, true
	}
	return "", false
}
