package attach

import (
	"time"

	"claude-rc/cmd/claude-rc/internal/config"
	"claude-rc/cmd/claude-rc/internal/supervisor/alerts"
	"claude-rc/cmd/claude-rc/internal/supervisor/sensor"
	"claude-rc/launcher"
	"claude-rc/launcher/proctree"
	"claude-rc/watch"
)

type phase int

const (
	alive  phase = iota
	dying        // we are ending it
	killed       // by us or by a crash, and we wait for the user's loop
	gone         // it ended by itself
)

// A ward is one session, followed from each process to the next.
type ward struct {
	dir      string
	settings *config.Settings
	narrator *alerts.Narrator
	sensor   *sensor.Sensor
	memory   *watch.Memory
	budget   launcher.Budget

	phase   phase
	run     int
	process proctree.Process
	tree    *proctree.Tree
	verdict watch.Verdict
	ending  chan bool // whether it took SIGKILL
	left    alerts.Scene
	back    *alerts.Return // until `resumed` is sent
}

func newWard(w *Watchdog, dir string) *ward {
	return &ward{
		dir: dir, settings: w.Settings, narrator: w.Narrator(dir), ending: make(chan bool, 1),
		sensor: sensor.New(w.Claude, w.Settings.Rules), memory: watch.NewMemory(w.Settings.Rules),
	}
}

// adopt takes on a process. The prompt on its command line is no action of the user's.
func (w *ward) adopt(now time.Time, p proctree.Process, status watch.Status, prompt string) {
	w.awaitKill()
	if w.phase == killed {
		w.back = &alerts.Return{Took: max(0, status.Started().Sub(w.left.Now)), HadLink: w.left.Link == watch.LinkUp}
	}
	w.run++
	w.memory.Begin(w.run, now, w.sensor.Observe(now, nil, watch.Verdict{}).Files)
	w.sensor.Begin(status.Started(), prompt)
	w.phase, w.process, w.tree, w.verdict = alive, p, proctree.New(p), watch.Verdict{}
}

// tick reports whether the ward is still worth keeping.
func (w *ward) tick(now time.Time, mayKill bool) bool {
	switch {
	case w.phase == alive && w.process.Alive():
		w.judge(now, mayKill)
	case w.phase == alive:
		w.phase, w.left = gone, alerts.SceneOf(w.memory, now)
		// Claude removes its status file on any end that it lives to see.
		if w.sensor.Observe(now, nil, watch.Verdict{}).Legibility == watch.Understood {
			w.phase = killed
			w.narrator.Crashed(w.left, "Claude Code has died.", alerts.Sequel{Foreign: true})
		}
	case w.phase == dying:
		if len(w.ending) > 0 {
			w.awaitKill()
		}
	case now.Sub(w.left.Now) > w.settings.Rules.Start:
		// From outside, a clean end cannot be told from the user's own /exit.
		w.narrator.Ended(alerts.SceneOf(w.memory, now), "Nothing has started it again.", w.phase == gone)
		return false
	}
	return true
}

func (w *ward) judge(now time.Time, mayKill bool) {
	o := w.sensor.Observe(now, w.tree, w.verdict)
	// From outside, a stopped process cannot be told from the user's Ctrl-Z.
	o.Terminal.Cooked, o.Stopped = o.Stopped, false
	if w.memory.Observe(o) {
		w.budget.Reset()
	}
	w.verdict = watch.Judge(w.memory).Within(mayKill, w.budget.Spent())

	if w.back != nil {
		if !w.memory.Up() && w.verdict.Action == watch.Unsure {
			return
		} else if w.memory.Up() {
			w.back.Same = o.Status.SessionID == w.left.Status.SessionID
			w.narrator.Resumed(alerts.SceneOf(w.memory, now), *w.back)
			w.back = nil
		}
	}
	w.narrator.Verdict(alerts.SceneOf(w.memory, now), w.verdict)
	if w.verdict.Action == watch.Restart {
		w.memory.Restarted(w.verdict)
		w.budget.Take()
		w.phase, w.left = dying, alerts.SceneOf(w.memory, now)
		go func(tree *proctree.Tree) { w.ending <- tree.End(w.settings.KillGrace) }(w.tree)
	}
}

// awaitKill sees a kill that is under way to its end, and tells of it.
func (w *ward) awaitKill() {
	if w.phase != dying {
		return
	}
	kill := alerts.Kill{Verdict: w.verdict, Forced: <-w.ending, Jobs: w.left.Commands + w.left.Conversation.Tasks}
	w.phase, w.left.Now = killed, time.Now()
	w.narrator.Killed(w.left, kill, alerts.Sequel{Foreign: true})
}
