package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// progressInterval is also how long work may take without any progress being shown.
const progressInterval = 500 * time.Millisecond

// progress keeps one line on a terminal up to date with what a command is doing, and for how long.
// Nothing else may be printed until stop has been called.
type progress struct {
	mu    sync.Mutex
	doing string
	// stop erases the line.
	stop func()
}

// startProgress shows nothing unless standard error is a terminal.
func startProgress(cmd *cobra.Command, doing string) *progress {
	if file, ok := cmd.ErrOrStderr().(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return showProgress(file, width, doing)
		}
	}
	return &progress{stop: func() {}}
}

func showProgress(w io.Writer, width int, doing string) *progress {
	const eraseLine = "\r\x1b[K"
	p, began := &progress{doing: doing}, time.Now()
	stopped, erased := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(erased)
		ticks, erase := time.NewTicker(progressInterval), ""
		defer ticks.Stop()
		for {
			select {
			case <-stopped:
				fmt.Fprint(w, erase)
				return
			case <-ticks.C:
			}
			p.mu.Lock()
			line := fmt.Sprintf("%s (%s)", plain(p.doing), time.Since(began).Truncate(time.Second))
			p.mu.Unlock()
			// A line that wraps could not be erased.
			fmt.Fprintf(w, "%s%.*s", eraseLine, max(width-1, 40), line)
			erase = eraseLine
		}
	}()
	p.stop = sync.OnceFunc(func() {
		close(stopped)
		<-erased
	})
	return p
}

func (p *progress) update(doing string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.doing = doing
}
