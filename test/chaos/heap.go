package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/process"
)

// heapProfiles measures a replica's heap by its profiles, and keeps one of each round. The replica's metrics would
// not do: a collection that scrapes bring about also counts their garbage, and their gzip writers.
type heapProfiles struct {
	url, dir string
	files    []string
}

// newHeapProfiles must be called before the replica starts.
func newHeapProfiles(r *sandbox.Replica, dir string) (*heapProfiles, error) {
	address, err := process.Address()
	r.Args = append(r.Args, "--pprof-bind", address)
	// A sample every 2 KiB gives the sum of 10 MiB with a standard error of at most 150 KiB.
	r.Env = append(r.Env, "GODEBUG=memprofilerate=2048")
	return &heapProfiles{url: "http://" + address + "/debug/pprof/heap?gc=1", dir: dir}, err
}

// save keeps the least of several profiles, and returns its live bytes. The first collections run
// finalizers and empty pools, and any may meet a poll of Git.
func (h *heapProfiles) save(ctx context.Context, round int) (least int, err error) {
	var kept []byte
	for range 6 {
		data, err := h.take(ctx)
		if err != nil {
			return 0, err
		}
		live, err := liveBytes(data)
		if err != nil {
			return 0, err
		}
		if kept == nil || live < least {
			kept, least = data, live
		}
		sleep(ctx, 400*time.Millisecond)
	}
	file := filepath.Join(h.dir, fmt.Sprintf("round-%d.heap", round))
	h.files = append(h.files, file)
	return least, os.WriteFile(file, kept, 0o600)
}

func (h *heapProfiles) take(ctx context.Context) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, h.url, nil)
	if err != nil {
		return nil, err
	}
	// An open connection would count among the replica's goroutines and files.
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return io.ReadAll(response.Body)
}

func liveBytes(heapProfile []byte) (live int, err error) {
	parsed, err := profile.ParseData(heapProfile)
	if err != nil {
		return 0, err
	}
	column := slices.IndexFunc(parsed.SampleType, func(t *profile.ValueType) bool { return t.Type == "inuse_space" })
	if column < 0 {
		return 0, errors.New("the profile has no inuse_space")
	}
	for _, sample := range parsed.Sample {
		live += int(sample.Value[column])
	}
	return live, nil
}
