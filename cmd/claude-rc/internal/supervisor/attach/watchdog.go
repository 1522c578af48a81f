// Package attach watches the Remote Control sessions that something else started.
// From outside their tabs it sees files and processes, but no screen and no keys.
package attach

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"claude-rc/cmd/claude-rc/internal/config"
	"claude-rc/cmd/claude-rc/internal/supervisor/alerts"
	"claude-rc/cmd/claude-rc/internal/supervisor/control"
	"claude-rc/cmd/claude-rc/internal/supervisor/sensor"
	"claude-rc/launcher"
	"claude-rc/launcher/proctree"
	"claude-rc/notify"
	"claude-rc/watch"
)

// Watchdog watches all of one user's sessions.
type Watchdog struct {
	Settings *config.Settings
	Claude   sensor.Claude
	Sockets  control.Dir
	Kill     bool
	Narrator func(dir string) *alerts.Narrator
	Say      func(text string)
	Log      *slog.Logger

	wards  []*ward
	judged map[int]string // the start time of each process that has been taken on or passed over
}

// Run watches until ctx is done.
func (w *Watchdog) Run(ctx context.Context) {
	w.judged = map[int]string{}
	ticker := time.NewTicker(w.Settings.Rules.Poll())
	defer ticker.Stop()
	for {
		notify.Guard(w.Log, func() { w.tick(time.Now()) })
		select {
		case <-ticker.C:
		case <-ctx.Done():
			for _, ward := range w.wards {
				ward.awaitKill()
			}
			return
		}
	}
}

func (w *Watchdog) tick(now time.Time) {
	w.wards = slices.DeleteFunc(w.wards, func(ward *ward) bool { return !ward.tick(now, w.Kill) })

	pids := w.Claude.Dir().PIDs()
	maps.DeleteFunc(w.judged, func(pid int, _ string) bool { return !slices.Contains(pids, pid) })
	for _, pid := range pids {
		p, found := proctree.Find(pid)
		if !found || w.judged[pid] == p.Start {
			continue
		}
		// A file that is torn, or left by an earlier owner of the pid, is looked at again next time.
		if status, _ := w.Claude.Dir().Status(pid); p.StartedAt(status.ProcStart) {
			w.judged[pid] = p.Start
			w.consider(now, p, status)
		}
	}
}

func (w *Watchdog) consider(now time.Time, p proctree.Process, status watch.Status) {
	words := p.Args()
	if len(words) == 0 || !p.Mine() || w.supervised(p) {
		return
	}
	args := launcher.ParseArgs(words[1:], launcher.KnownOptions())
	if !args.RemoteControl() || !slices.Contains(words, "--remote-control") && !slices.Contains(words, "--rc") {
		return
	}

	// A new process in the folder of one that has just ended is the user's loop at work.
	i := slices.IndexFunc(w.wards, func(ward *ward) bool { return ward.dir == status.Dir && ward.phase != alive })
	if i < 0 {
		i, w.wards = len(w.wards), append(w.wards, newWard(w, status.Dir))
	}
	w.wards[i].adopt(now, p, status, args.Prompt())
	w.Say(fmt.Sprintf("Watching %s (pid %d).", w.wards[i].narrator.Project, p.PID))
}

// supervised also knows a claude-rc with another home, by the name of its program.
func (w *Watchdog) supervised(p proctree.Process) bool {
	tabs := slices.Collect(maps.Values(w.Sockets.Tabs()))
	return slices.ContainsFunc(p.Ancestors(), func(a proctree.Process) bool {
		return slices.Contains(tabs, a.PID) || a.Program() == "claude-rc"
	})
}
