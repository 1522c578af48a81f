//go:build real && linux

// Package night gives the real Claude Code a night's tasks and troubles under each
// launcher, and counts what is done by morning. docs/night.md has the method.
package night

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"

	"claude-rc/cmd/claude-rc/test/rig"
)

var (
	seed       = flag.Uint64("seed", 1, "picks the tasks")
	taskCount  = flag.Int("tasks", 60, "how many tasks each launcher gets")
	sideBySide = flag.Int("side-by-side", 4*runtime.NumCPU(), "how many tasks run at once")
	verbose    = flag.Bool("steps", false, "log the model's steps in every task")
)

// columns is reported after the tests' own output, so that the table comes last.
var columns []column

func TestMain(m *testing.M) {
	rig.Main(m)
	if columns != nil {
		report(os.Stdout, *seed, columns)
	}
}

func TestNight(t *testing.T) {
	t.Setenv("TMPDIR", "/var/tmp") // /tmp can be in memory, where a download writes to no disk.
	tasks, peers := plan(*seed, *taskCount), peers()
	columns = make([]column, len(peers))
	for i, p := range peers {
		columns[i] = column{peer: p.name, outcomes: make([]*outcome, len(tasks))}
	}

	// The launchers take turns, so that all of them meet the same load.
	var running sync.WaitGroup
	places := make(chan struct{}, *sideBySide)
	for n, task := range tasks {
		for i, p := range peers {
			places <- struct{}{}
			running.Go(func() {
				defer func() { <-places }()
				t.Run(fmt.Sprint(p.name, ":", task), func(t *testing.T) {
					o := attempt(t, p, task)
					columns[i].outcomes[n] = &o
					if misses := o.misses(); p.isThisBuild && misses != "" {
						t.Error(misses)
					}
				})
			})
		}
	}
	running.Wait()
}
