// Package session joins the three parts for one tab: it hands observations to the
// watch, verdicts to the launcher, and both to the narrator.
//
// A [Session] has no clock and no goroutine of its own. Its caller tells it what
// happened and when, one thing at a time.
package session

import (
	"time"

	"claude-rc/cmd/claude-rc/internal/supervisor/alerts"
	"claude-rc/cmd/claude-rc/internal/supervisor/resume"
	"claude-rc/launcher"
	"claude-rc/watch"
)

// Tab is the Claude in this tab, as the session acts on it and sees it.
type Tab interface {
	Start(now time.Time, plan resume.Plan) (run int, err error)
	Stop(run int)
	Probe(run int, hold time.Duration)
	Say(text string)
	Observe(now time.Time, last watch.Verdict) watch.Observation
	Setting() resume.Setting
	Traces() launcher.Traces
}

// Config holds a session's settings.
type Config struct {
	Rules      watch.Rules
	MaxBackoff time.Duration
	NoRestart  bool
}

type phase int

const (
	running  phase = iota
	stopping       // we have asked the run to end
	down           // between two runs
	over
)

// Session is the supervision of one conversation.
type Session struct {
	config   Config
	tab      Tab
	narrator *alerts.Narrator
	memory   *watch.Memory
	budget   launcher.Budget

	phase    phase
	run      int
	verdict  watch.Verdict
	paused   bool
	restarts int

	kill      alerts.Kill // why we are stopping
	quitting  string      // or why we are ending
	retryAt   time.Time   // while down; zero waits for the user
	left      watch.Files
	plan      resume.Plan // how this run was started, or how the next will be
	returning *comeback   // until `resumed` is sent
	status    int
}

// Start begins a session with its first run.
func Start(now time.Time, config Config, tab Tab, narrator *alerts.Narrator) (*Session, error) {
	s := &Session{
		config: config, tab: tab, narrator: narrator,
		memory: watch.NewMemory(config.Rules), budget: launcher.Budget{MaxBackoff: config.MaxBackoff},
	}
	return s, s.launch(now)
}

// Over reports whether the session has ended, and with which exit status.
func (s *Session) Over() (status int, ended bool) { return s.status, s.phase == over }

// Tick looks at the session and acts on what it sees.
func (s *Session) Tick(now time.Time) {
	switch {
	case s.phase == running:
		s.judge(now)
	case s.phase == down && !s.retryAt.IsZero() && !now.Before(s.retryAt):
		s.restart(now)
	}
}

// NextTick returns how long the session can be left alone.
func (s *Session) NextTick(now time.Time) time.Duration {
	const (
		whileStarting = 100 * time.Millisecond
		whileAtWork   = 500 * time.Millisecond
		startingFor   = 5 * time.Second
	)
	pause, due := s.config.Rules.Poll(), s.verdict.Due
	switch {
	case s.phase != running:
		due = s.retryAt
	case !s.memory.Up() && s.memory.SinceProgress() < startingFor:
		pause = min(pause, whileStarting)
	case !due.IsZero() || s.memory.JustDrew():
		pause = min(pause, whileAtWork)
	case s.Resting():
		pause = s.config.Rules.Rest()
	}
	if due.After(now) {
		pause = min(pause, due.Sub(now))
	}
	return pause
}

// Resting reports whether NextTick counts on a Tick as soon as Claude draws.
func (s *Session) Resting() bool { return s.phase == running && s.memory.Resting() }

func (s *Session) observe(now time.Time) {
	if s.memory.Observe(s.tab.Observe(now, s.verdict)) {
		s.budget.Reset()
	}
}

func (s *Session) judge(now time.Time) {
	s.observe(now)
	s.verdict = watch.Judge(s.memory).Within(s.automatic(), s.budget.Spent())
	if s.verdict.Probe {
		s.tab.Probe(s.run, s.config.Rules.ProbeHold())
		s.memory.Probed()
	}
	if s.stillReturning() {
		return
	}
	s.narrator.Verdict(s.scene(now), s.verdict)
	if s.verdict.Action == watch.Restart {
		s.memory.Restarted(s.verdict)
		s.stop(s.verdict)
	}
}

func (s *Session) automatic() bool { return !s.config.NoRestart && !s.paused }

func (s *Session) scene(now time.Time) alerts.Scene { return alerts.SceneOf(s.memory, now) }
