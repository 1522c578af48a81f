//go:build real && linux

package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"claude-rc/cmd/claude-rc/test/rig"
)

// children counts claude-rc's, zombies included.
func (s *session) children() (n int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range paths {
		n += strings.Count(rig.Read(path), fmt.Sprintf("\nPPid:\t%d\n", s.Cmd.Process.Pid))
	}
	return n
}

// holdings counts descriptors by what they are open on, and goroutines by what started them.
type holdings struct{ descriptors, goroutines map[string]int }

var (
	digits  = regexp.MustCompile(`[0-9a-f]{16}|\d+`) // a fingerprint or a number
	creator = regexp.MustCompile(`created by (\S+)`)
)

// dissect ends claude-rc with SIGABRT, on which Go prints every goroutine.
func (s *session) dissect() holdings {
	h := holdings{map[string]int{}, map[string]int{}}
	time.Sleep(time.Second) // for a delivery's last steps
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", s.Cmd.Process.Pid))
	for _, link := range links {
		// A look at a file in passing is open for microseconds.
		first, _ := os.Readlink(link)
		time.Sleep(5 * time.Millisecond)
		if target, err := os.Readlink(link); err == nil && target == first {
			h.descriptors[digits.ReplaceAllString(target, "N")]++
		}
	}

	before := len(s.Output())
	s.Signal(syscall.SIGABRT)
	s.Exit()
	rig.Await(s.T, "the goroutines", func() bool {
		return strings.Contains(s.Output()[before:], "\npc ") || strings.Contains(s.Output()[before:], "\nrip ")
	})
	for _, m := range creator.FindAllStringSubmatch(s.Output()[before:], -1) {
		if !strings.HasPrefix(m[1], "runtime.") && !strings.HasPrefix(m[1], "unique.") {
			h.goroutines[m[1]]++
		}
	}
	if len(h.goroutines) == 0 || len(h.descriptors) == 0 {
		s.T.Error("nothing was counted")
	}
	return h
}

// allowance is for what is bounded: up to two idle connections to each of two servers,
// and two more to the history, whose descriptors SQLite keeps for reuse. After a terminal
// has slept, timers' goroutines stand in for the relay's two readers.
var allowance = map[string]int{"socket:[N]": 4, "net/http.(*Transport).dialConn": 2 * 4, "history.db": 2, "time.goFunc": 2}

func excess(t *testing.T, held, usual map[string]int) (total int) {
	for what, n := range held {
		if over := n - usual[what] - max(allowance[what], allowance[filepath.Base(what)]); over > 0 {
			t.Errorf("%d of %s, where a new session has %d", n, what, usual[what])
			total += over
		}
	}
	return total
}
