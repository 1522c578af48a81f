//go:build real && linux

// Package soak puts eight supervised sessions through random faults, and counts what goes wrong.
package soak

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"claude-rc/cmd/claude-rc/test/rig"
	"claude-rc/notify"
)

var (
	faultCount = flag.Int("faults", 1000, "how many faults, over all sessions")
	seed       = flag.Uint64("seed", 1, "picks each session's faults")
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	sessions = 8
	timeout  = 3 * time.Second
)

// A fault does something to an idle session, and returns how to put it right.
type fault struct {
	name    string
	stalls  bool          // it calls for exactly one restart, and otherwise for none
	patient time.Duration // and not before this
	begin   func(*session) (end func())
}

func play(script string) func(*session) func() {
	return func(s *session) func() {
		s.Phone(script)
		return func() {}
	}
}

var faults = []fault{
	{"healthy work", false, 0, play("do steps 20 200ms")},
	{"torn files", false, 0, play("do tear; think 4s; mend")},
	{"freeze", true, timeout, play("do think 100ms; freeze")},
	{"crash", true, 0, play("do job sleep 600; think 2s; crash")},
	{"deaf child", true, timeout, play("do deaf; hang")},
	{"stop", true, timeout - time.Second, func(s *session) func() { // it counts from the last look that found it running
		rig.Must(s.T, syscall.Kill(s.AwaitEvent("start", s.runs).PID, syscall.SIGSTOP))
		return func() {}
	}},
	{"stopped tab", false, 0, func(s *session) func() {
		s.Phone("do steps 20 200ms")
		s.Signal(syscall.SIGSTOP)
		time.Sleep(2 * timeout)
		s.Signal(syscall.SIGCONT)
		return func() {}
	}},
	{"tab stopped in a send", true, 0, func(s *session) func() {
		stopped := s.channels.duringNextSend(s.name, func() { s.Signal(syscall.SIGSTOP) })
		s.Phone("do think 2s; crash")
		select {
		case <-stopped:
			time.Sleep(notify.SendTimeout + 5*time.Second) // long enough for another tab to take over
		case <-time.After(timeout * 2): // the queue is held up by some other fault
			s.channels.duringNextSend(s.name, nil)
		}
		s.Signal(syscall.SIGCONT)
		return func() {}
	}},
	{"sleeping terminal", true, timeout, func(s *session) func() {
		s.Halt()
		s.Phone("do flood 200; ask")
		return s.Flow
	}},
	{"channel outage", true, timeout, func(s *session) func() {
		s.Phone("do ask")
		time.Sleep(timeout * 2 / 3)
		s.channels.failFor(timeout / 2)
		return func() {}
	}},
	{"full disk", true, timeout, func(s *session) func() {
		s.Phone("do hang")
		time.Sleep(timeout * 2 / 3)
		s.disk.fillFor(timeout / 2)
		return func() {}
	}},
}

// A soak is what the sessions share.
type soak struct {
	channels *channels
	disk     *disk

	mu     sync.Mutex
	counts map[string]int
}

func (s *soak) count(what string, n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[what] += n
}

type session struct {
	*rig.Tab
	*soak
	name string
	runs int
}

func eventually(met func() bool) bool {
	for deadline := time.Now().Add(rig.Patience); !met(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// suffer puts the session through a fault, and reports whether it is fit for another.
func (s *session) suffer(f fault) bool {
	s.count(f.name, 1)
	turns, began := len(s.Events("done")), time.Now()
	defer f.begin(s)()

	// Either the fault's own turn ends, or that of the resume prompt.
	if !eventually(func() bool { return len(s.Events("done")) > turns }) {
		s.T.Errorf("%s is stuck after %s", s.name, f.name)
		s.count(missedStalls, 1)
		return false
	}
	starts := s.Events("start")
	if f.stalls {
		s.runs++
	}
	if len(starts) != s.runs || f.stalls && starts[s.runs-1].Time.Sub(began) < f.patient {
		s.T.Errorf("%s was wrongly killed during %s", s.name, f.name)
		s.count(falseKills, 1)
		s.runs = len(starts)
	}
	// A word from the user ends the longer waits, once claude-rc has seen this run come up.
	s.Phone("do think 400ms")
	s.AwaitEvent("done", turns+2)
	return true
}

const (
	falseKills        = "false kills"
	missedStalls      = "missed stalls"
	doubledChildren   = "doubled children"
	leakedProcesses   = "leaked processes"
	leakedDescriptors = "leaked descriptors"
	leakedGoroutines  = "leaked goroutines"
	lostAlerts        = "lost alerts"
	unrecordedAlerts  = "alerts missing from the history, or twice in it"
)

func TestSoak(t *testing.T) {
	w := rig.NewWorld(t)
	for _, key := range []string{"waiting_timeout", "busy_timeout", "frozen_timeout"} {
		w.Set(key + "=" + timeout.String())
	}
	w.Set("kill_grace=500ms")
	shared := &soak{channels: newChannels(w), disk: newDisk(w), counts: map[string]int{}}
	open := func(name string) *session {
		s := &session{Tab: w.Open(name, "hello"), soak: shared, name: name, runs: 1}
		s.AwaitEvent("done", 1)
		return s
	}

	var all []*session
	var running sync.WaitGroup
	for i := range sessions {
		s, random := open(fmt.Sprint("app", i)), rand.New(rand.NewPCG(*seed, uint64(i)))
		all = append(all, s)
		running.Go(func() {
			for n := i; n < *faultCount && s.suffer(faults[random.IntN(len(faults))]); {
				n += sessions
			}
		})
	}
	running.Wait()
	shared.count(lostAlerts, shared.channels.lost(w, all))
	shared.count(unrecordedAlerts, shared.channels.unrecorded(w))

	// What each session holds is compared with a new one that has polled, restarted and sent alerts.
	var held []holdings
	for _, s := range all {
		shared.count(doubledChildren, len(s.Events("doubled")))
		shared.count(leakedProcesses, len(s.Survivors())-1+s.children()-1)
		held = append(held, s.dissect())
	}
	fresh := open("fresh")
	rig.Await(t, "a poll", w.Telegram.Polled)
	fresh.Phone("do ask")
	w.AwaitMessage(0, "fresh is back")
	usual := fresh.dissect()
	for _, h := range held {
		shared.count(leakedDescriptors, excess(t, h.descriptors, usual.descriptors))
		shared.count(leakedGoroutines, excess(t, h.goroutines, usual.goroutines))
	}

	var report strings.Builder
	for _, f := range faults {
		fmt.Fprintf(&report, "\n%5d %s", shared.counts[f.name], f.name)
	}
	report.WriteString("\n")
	for _, what := range []string{falseKills, missedStalls, doubledChildren, leakedProcesses, leakedDescriptors, leakedGoroutines, lostAlerts, unrecordedAlerts} {
		if fmt.Fprintf(&report, "\n%5d %s", shared.counts[what], what); shared.counts[what] != 0 {
			t.Fail()
		}
	}
	t.Logf("seed %d:%s", *seed, &report)
}
