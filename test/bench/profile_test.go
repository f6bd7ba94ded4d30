package bench_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/process"
)

const pprofFlag = "--pprof-bind"

var profileDir = os.Getenv("FLOTILLA_BENCH_PROFILES")

// startReplicas is Env.Start, with profiling if that is asked for.
func startReplicas(e *e2e.Env, n int) {
	for range n {
		replica := e.NewReplica()
		replica.Env = strings.Fields(os.Getenv("FLOTILLA_BENCH_ENV") + " " + os.Getenv("FLOTILLA_BENCH_ENV_"+replica.ID))
		if profileDir != "" {
			address, err := process.Address()
			e2e.Must(e.T, err)
			replica.Args = []string{pprofFlag, address}
		}
		e2e.Must(e.T, replica.Launch())
	}
	for _, replica := range e.Replicas {
		e2e.Must(e.T, replica.AwaitReady(e.T.Context()))
	}
}

// profile starts a CPU profile of each running replica. save ends them, and adds their heaps and goroutines.
func profile(e *e2e.Env, phase string) (save func()) {
	if profileDir == "" {
		return func() {}
	}
	dir := filepath.Join(profileDir, strings.ReplaceAll(e.T.Name(), "/", "-"))
	e2e.Must(e.T, os.MkdirAll(dir, 0o755))
	cpu := map[*sandbox.Replica]*net.TCPConn{}
	for _, replica := range e.Replicas {
		if replica.Running() {
			cpu[replica] = askProfile(e, replica, "profile?seconds=7200")
		}
	}
	return func() {
		// A half-closed connection ends the request, and with it the profile, but can still take the answer.
		for _, conn := range cpu {
			e2e.Must(e.T, conn.CloseWrite())
		}
		for replica, conn := range cpu {
			stem := filepath.Join(dir, phase+"-"+replica.ID)
			e2e.Must(e.T, saveProfile(conn, stem+".cpu"))
			e2e.Must(e.T, saveProfile(askProfile(e, replica, "heap?gc=1"), stem+".heap"))
			e2e.Must(e.T, saveProfile(askProfile(e, replica, "goroutine"), stem+".goroutine"))
		}
	}
}

func askProfile(e *e2e.Env, replica *sandbox.Replica, name string) *net.TCPConn {
	address := replica.Args[slices.Index(replica.Args, pprofFlag)+1]
	var conn net.Conn
	e2e.Eventually(e.T, replica.ID+" serves profiles", func() (err error) {
		conn, err = net.Dial("tcp", address)
		return err
	})
	_, err := fmt.Fprintf(conn, "GET /debug/pprof/%s HTTP/1.1\r\nHost: %s\r\n\r\n", name, address)
	e2e.Must(e.T, err)
	return conn.(*net.TCPConn)
}

func saveProfile(conn net.Conn, file string) error {
	defer conn.Close()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return fmt.Errorf("read the profile for %s: %w", file, err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("read the profile for %s: %s: %s", file, response.Status, data)
	}
	return errors.Join(err, os.WriteFile(file, data, 0o644))
}
