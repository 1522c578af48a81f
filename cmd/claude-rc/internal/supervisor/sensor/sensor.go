// Package sensor gathers an observation of one Claude: its files, its processes,
// and the answers to the slower questions that a verdict may ask.
package sensor

import (
	"slices"
	"time"

	"claude-rc/launcher/proctree"
	"claude-rc/watch"
)

// A Sensor observes one session, from run to run. It never blocks for long.
type Sensor struct {
	// Screen returns what the terminal shows. It is nil for a session in someone else's tab.
	Screen func() string

	reader   *watch.Reader
	meter    proctree.Meter
	loggedIn check
	online   check
	atRest   bool // idle, with a tree that has been read since and holds no command
}

// New returns a sensor for sessions of the given Claude.
func New(claude Claude, rules watch.Rules) *Sensor {
	const pollsPerSample = 5
	return &Sensor{
		reader:   watch.NewReader(claude.Dir()),
		meter:    proctree.Meter{Window: pollsPerSample * rules.Poll()},
		loggedIn: check{ask: claude.LoggedIn, every: rules.Start / 2},
		online:   check{ask: claude.Online, every: rules.Start / 4},
	}
}

// Begin starts a run: a process that began at the given time, with the given prompt.
func (s *Sensor) Begin(start time.Time, prompt string) {
	s.reader.Begin(start, prompt)
	s.atRest = false
}

// Observe looks at the session. The tree is nil once the run is over, and last is
// the verdict before this observation.
func (s *Sensor) Observe(now time.Time, tree *proctree.Tree, last watch.Verdict) watch.Observation {
	o := s.look(now, tree, last)
	o.Until = time.Now()
	return o
}

func (s *Sensor) look(now time.Time, tree *proctree.Tree, last watch.Verdict) watch.Observation {
	if tree == nil {
		return watch.Observation{Now: now, Files: s.reader.Read(now, nil)}
	}
	// A crash leaves no tree to read, so it is kept fresh whenever it can change.
	members := tree.Members()
	if !s.atRest {
		members = tree.Refresh()
	}
	pids := make([]int, len(members))
	for i, p := range members {
		pids[i] = p.PID
	}
	o := watch.Observation{
		Now: now, Files: s.reader.Read(now, pids),
		LoggedIn: s.loggedIn.answer(now, last.AskLogin), Online: s.online.answer(now, last.AskNetwork),
	}
	idle := o.Legibility == watch.Understood && o.Status.State == watch.Idle
	if s.atRest && !idle {
		members = tree.Refresh()
	}

	if i := slices.IndexFunc(members, func(p proctree.Process) bool { return p.PID == o.Status.PID }); i >= 0 {
		claude, _ := members[i].Current()
		o.Stopped = claude.Stopped
	}
	work, helpers := proctree.Split(members, o.Status.PID)
	o.Commands = len(work)
	if o.Conversation.Calls+o.Conversation.Tasks > 0 {
		work = append(work, helpers...) // one of them may be serving the call
	}
	o.Load = s.meter.Load(now, work)
	s.atRest = idle && len(work) == 0
	return o
}
