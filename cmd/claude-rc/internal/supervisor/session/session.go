// Package session is the one state machine of a supervised conversation. It hands
// observations to the watch, picks a cure for each verdict, and has the narrator tell of both.
//
// A [Session] has no clock and no goroutine of its own. Its caller tells it what
// happened and when, one thing at a time.
package session

import (
	"log/slog"
	"syscall"
	"time"

	"claude-rc/cmd/claude-rc/internal/supervisor/alerts"
	"claude-rc/cmd/claude-rc/internal/supervisor/resume"
	"claude-rc/launcher"
	"claude-rc/watch"
)

// Tab is the Claude that a session sees and acts on.
type Tab interface {
	Start(now time.Time, plan resume.Plan) (run int, err error)
	Stop(run int)
	Nudge(run int, text string) error
	EndStep(run int) error
	Probe(run int, hold time.Duration)
	Say(text string)

	Observe(now time.Time, last watch.Verdict) watch.Observation
	Setting() resume.Setting
	Traces() launcher.Traces
}

// Config holds a session's settings.
type Config struct {
	Rules        watch.Rules
	MaxBackoff   time.Duration
	NoRestart    bool
	AutoContinue bool
	Foreign      bool // something else starts each run; see [Session.Adopt]
	Log          *slog.Logger
}

// Session is the supervision of one conversation.
type Session struct {
	config   Config
	tab      Tab
	narrator *alerts.Narrator
	memory   *watch.Memory

	wanted     wanted
	quitSignal syscall.Signal // what made us want to quit
	state      state

	run        int
	work, link watch.Verdict
	count      cureCount
	outage     outage
	lastCure   cureRecord
	askedAt    time.Time // when the user last asked for a restart

	plan      resume.Plan // how this run was started, or how the next will be
	left      watch.Files // as the last run left them
	linkWasUp bool        // in the last run that reported a status
	startedAt time.Time   // of this run
	restarts  int
	status    int // the exit status of the last run
}

// Start begins a session with its first run.
func Start(now time.Time, config Config, tab Tab, narrator *alerts.Narrator) (*Session, error) {
	s := &Session{
		config: config, tab: tab, narrator: narrator, state: state{name: down}, memory: watch.NewMemory(config.Rules),
		count: cureCount{Budget: launcher.Budget{MaxBackoff: config.MaxBackoff}},
	}
	if config.NoRestart {
		s.wanted = wantHeld
	}
	return s, s.launch(now, watching)
}

// Over reports whether the session has ended, and with which exit status.
func (s *Session) Over() (status int, over bool) { return s.status, s.state.name == ended }

// Tick looks at the session and acts on what it sees.
func (s *Session) Tick(now time.Time) {
	if s.state.name.watched() {
		s.look(now)
	}
	if deadline := s.state.deadline; !deadline.IsZero() && !now.Before(deadline) {
		s.deadlinePassed(now)
	}
}

// NextTick returns how long the session can be left alone.
func (s *Session) NextTick(now time.Time) time.Duration {
	const (
		whileStarting = 100 * time.Millisecond
		whileAtWork   = 500 * time.Millisecond
		startingFor   = 5 * time.Second
	)
	pause := s.config.Rules.Poll()
	switch {
	case !s.state.name.watched():
	case !s.memory.Up() && s.memory.SinceProgress() < startingFor:
		pause = min(pause, whileStarting)
	case !s.work.Due.IsZero() || s.memory.JustDrew():
		pause = min(pause, whileAtWork)
	case s.Resting():
		pause = s.config.Rules.Rest()
	}
	for _, due := range []time.Time{s.state.deadline, s.work.Due, s.outage.next.Due} {
		if due.After(now) {
			pause = min(pause, due.Sub(now))
		}
	}
	return pause
}

// Resting reports whether NextTick counts on a Tick as soon as Claude draws.
func (s *Session) Resting() bool { return s.state.name == watching && s.memory.Resting() }

// look observes Claude, judges it, and takes the step that the present state calls for.
func (s *Session) look(now time.Time) {
	asks, before := s.work, s.memory.Last()
	asks.AskNetwork = s.link.AskNetwork || s.outage.asksNetwork()
	s.observe(s.tab.Observe(now, asks))
	s.judge()
	if s.work.Probe {
		s.tab.Probe(s.run, s.config.Rules.ProbeHold())
		s.memory.Probed()
	}

	switch s.state.name {
	case resuming, reconnecting:
		s.awaitReturn(now)
	case nudging:
		s.awaitReceipt(now)
	case endingStep:
		s.awaitNextStep(now)
	case watching, stopping, unkillable, backingOff, down, awaitingOwner, ended:
	}
	s.followOutage(before)
	if s.state.name == watching || s.state.name == resuming {
		s.treat(now)
	}
}

func (s *Session) observe(o watch.Observation) {
	before := s.memory.Last()
	s.memory.Observe(o)
	if s.memory.Input().IsUser() {
		s.count.reset()
	} else if s.healthy() {
		s.count.addHealthy(o.Now.Sub(before.Now))
	}
}

func (s *Session) judge() {
	s.work = watch.JudgeWork(s.memory)
	automatic := s.wanted == wantUp
	s.work = s.work.Within(automatic && (s.config.AutoContinue || !s.work.Cause.IsPassing()), s.count.Spent())
	s.link = watch.JudgeLink(s.memory).Within(automatic, s.count.Spent())
}

func (s *Session) scene(now time.Time) alerts.Scene { return alerts.SceneOf(s.memory, now) }

func (s *Session) evidence(last watch.Observation) resume.Evidence {
	return resume.Evidence{Last: last, Up: s.memory.Up(), Traces: s.tab.Traces()}
}
