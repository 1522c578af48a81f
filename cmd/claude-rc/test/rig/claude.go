package rig

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"claude-rc/launcher/proctree"
)

// Claude drives the stand-in of one tab, and reads its log.
type Claude struct {
	t   testing.TB
	dir string
}

// NewClaude prepares the files of a stand-in, and fails the test if two copies of it ever run.
func (w *World) NewClaude() Claude {
	dir, err := os.MkdirTemp(w.Home, "standin")
	Must(w.T, err)
	Must(w.T, syscall.Mkfifo(filepath.Join(dir, "phone"), 0o600))
	c := Claude{w.T, dir}
	w.T.Cleanup(func() {
		if len(c.Events("doubled")) > 0 {
			w.T.Error("two copies of Claude ran at once")
		}
	})
	return c
}

// Variable returns the entry of the environment that leads the stand-in to these files.
func (c Claude) Variable() string { return "STANDIN_DIR=" + c.dir }

// Event is an entry of the stand-in's log.
type Event struct {
	What, Text string
	PID        int
	Time       time.Time
	Args, Env  []string
}

// Events returns the entries of one kind: start, prompt, queued, keys, asked, ran, tool, ended, fault
// or done; and of the inbox, sent (any message), note (one that began a turn) or dialog (one that raised it).
func (c Claude) Events(what string) (events []Event) {
	mark := `"what":"` + what + `"`
	for line := range strings.Lines(Read(filepath.Join(c.dir, "log"))) {
		if strings.Contains(line, mark) {
			events = append(events, Lines[Event](c.t, line)...)
		}
	}
	return events
}

// AwaitEvent waits for the nth entry of a kind, counting from 1.
func (c Claude) AwaitEvent(what string, n int) Event {
	c.t.Helper()
	Await(c.t, what+" number "+strconv.Itoa(n), func() bool { return len(c.Events(what)) >= n })
	return c.Events(what)[n-1]
}

// Starts returns how many times Claude has started.
func (c Claude) Starts() int { return len(c.Events("start")) }

// Phone sends a line as if through Remote Control, so that no key is typed.
func (c Claude) Phone(line string) {
	c.t.Helper()
	Await(c.t, "Claude to listen", func() bool {
		fifo, err := os.OpenFile(filepath.Join(c.dir, "phone"), os.O_WRONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return false
		}
		defer fifo.Close()
		_, err = fifo.WriteString(line + "\n")
		return err == nil
	})
}

// OnResume sets the script of each resume in turn. The last repeats.
func (c Claude) OnResume(scripts ...string) {
	Must(c.t, os.WriteFile(filepath.Join(c.dir, "resumes"), []byte(strings.Join(scripts, "\n")), 0o600))
}

// OnNudge sets the script of the turn that each note in the inbox starts. The last repeats.
func (c Claude) OnNudge(scripts ...string) {
	Must(c.t, os.WriteFile(filepath.Join(c.dir, "nudges"), []byte(strings.Join(scripts, "\n")), 0o600))
}

// ProcessIn returns the live process whose pid a file holds.
func ProcessIn(path string) (proctree.Process, bool) {
	pid, err := strconv.Atoi(strings.TrimSpace(Read(path)))
	if err != nil {
		return proctree.Process{}, false
	}
	return proctree.Find(pid)
}

// Survivors returns the pids of the stand-ins and their tools that are still alive.
func (c Claude) Survivors() (pids []int) {
	for _, e := range slices.Concat(c.Events("start"), c.Events("tool")) {
		pid := e.PID
		if e.What == "tool" {
			pid, _ = strconv.Atoi(e.Text)
		}
		// Pids come round again in a long run, so the environment has to agree.
		environ, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
		if _, alive := proctree.Find(pid); alive && (err != nil || strings.Contains(string(environ), c.Variable())) {
			pids = append(pids, pid)
		}
	}
	return pids
}
