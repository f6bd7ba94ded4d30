package chaos

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// keepEvidence copies what explains a failed test to a directory that outlives it.
func (f *Fleet) keepEvidence() {
	if !f.T.Failed() {
		return
	}
	dir, err := os.MkdirTemp("", "flotilla-chaos-")
	if err == nil {
		err = errors.Join(f.saveState(dir), f.saveLogs(dir))
	}
	if f.T.Logf("the evidence is in %s", dir); err != nil {
		f.T.Logf("some of it is missing: %v", err)
	}
}

func (f *Fleet) saveState(dir string) (problems error) {
	// The test's own context has ended by now.
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	for name, list := range map[string]client.ObjectList{
		"sets": &v1alpha1.FleetSetList{}, "apps": &v1alpha1.FleetAppList{}, "clusters": &v1alpha1.FleetClusterList{},
	} {
		listErr := f.Hub.Client.List(ctx, list, client.InNamespace(f.Namespace))
		text, err := yaml.Marshal(list)
		problems = errors.Join(problems, listErr, err, os.WriteFile(filepath.Join(dir, name+".yaml"), text, 0o600))
	}
	history, err := json.Marshal(f.History())
	return errors.Join(problems, err, os.WriteFile(filepath.Join(dir, "history.json"), history, 0o600))
}

func (f *Fleet) saveLogs(dir string) (problems error) {
	logs := map[string]string{"journal.log": f.journal.Name()}
	for name, server := range f.servers {
		logs[name+".audit.log"] = server.AuditFile()
	}
	for _, r := range slices.AppendSeq(slices.Clone(f.guests), maps.Values(f.replicas)) {
		// SIGQUIT leaves the stacks of all goroutines in the log.
		if r.Running() && syscall.Kill(r.Pid(), syscall.SIGQUIT) == nil {
			r.Thaw()
			r.Wait()
		}
		logs[r.ID+".log"] = r.LogFile
	}
	for name, m := range f.members {
		if m.agent != nil {
			logs[name+".agent.log"] = m.agent.current.LogFile
		}
	}
	for _, file := range f.heaps.files {
		logs[filepath.Base(file)] = file
	}
	for name, path := range logs {
		problems = errors.Join(problems, copyFile(filepath.Join(dir, name), path))
	}
	return problems
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
