package session

import (
	"cmp"
	"syscall"
	"time"

	"claude-rc/cmd/claude-rc/internal/supervisor/alerts"
	"claude-rc/cmd/claude-rc/internal/supervisor/resume"
	"claude-rc/launcher"
	"claude-rc/watch"
)

// stop records why we kill, and then kills.
func (s *Session) stop(v watch.Verdict) {
	o := s.memory.Last()
	s.phase, s.kill = stopping, alerts.Kill{Verdict: v, Jobs: o.Commands + o.Conversation.Tasks}
	s.tab.Stop(s.run)
}

// Handle takes an event of the launcher's.
func (s *Session) Handle(now time.Time, event launcher.Event) {
	switch e := event.(type) {
	case launcher.Exited:
		if e.Run == s.run && (s.phase == running || s.phase == stopping) {
			s.exited(now, e)
		}
	case launcher.Quit:
		s.quit(now, e.Signal)
	case launcher.KeyPressed:
		if s.phase == down && e.Interrupt {
			s.end(now, "", true)
		} else if s.phase == down {
			s.budget.Reset()
			s.restart(now)
		}
	}
}

func (s *Session) quit(now time.Time, sig syscall.Signal) {
	s.quitting = "claude-rc was told to end (" + sig.String() + ")."
	if sig == syscall.SIGHUP {
		s.quitting = "Its terminal was closed."
	}
	switch s.phase {
	case running:
		s.stop(watch.Verdict{})
	case down:
		s.end(now, s.quitting, false)
	case stopping, over:
	}
}

func (s *Session) exited(now time.Time, e launcher.Exited) {
	// The phase comes first: should the reading below panic, a key still restarts.
	s.phase, s.status, s.retryAt = down, e.Status, time.Time{}
	if e.Meant() && !e.Asked || s.quitting != "" {
		defer func() { s.phase = over }()
	}
	s.announceReturn(now)
	// What Claude wrote on its way out holds the last permission mode.
	last := s.tab.Observe(now, watch.Verdict{})
	if !e.Asked && s.memory.Observe(last) {
		s.budget.Reset()
	}

	if s.quitting != "" || !e.Asked && (e.Meant() || s.run == 1 && !s.memory.Up() && !e.Killed()) {
		s.end(now, cmp.Or(s.quitting, alerts.Exit(e, resume.Evidence{Last: last, Up: s.memory.Up(), Traces: s.tab.Traces()})), endedAtKeyboard(last))
		return
	}
	s.plan, s.left = s.plan.After(s.tab.Setting(), resume.Evidence{Last: last, Up: s.memory.Up(), Traces: s.tab.Traces()}), last.Files
	if s.returning == nil { // otherwise the last attempt failed, and this is the same recovery
		s.returning = &comeback{hadLink: s.memory.Link() == watch.LinkUp || s.memory.Link() == watch.LinkDown}
	}
	if e.Asked {
		s.killed(now, e)
	} else {
		s.crashed(now, alerts.Exit(e, resume.Evidence{Last: last, Up: s.memory.Up(), Traces: s.tab.Traces()}))
	}
	s.Tick(now)
}

// endedAtKeyboard reports whether the last key can have been /exit, Ctrl-C or Ctrl-D.
func endedAtKeyboard(o watch.Observation) bool {
	const exitTakes = 10 * time.Second
	return o.Now.Sub(o.Terminal.LastKey) < exitTakes && !o.Conversation.RepliedAt.After(o.Terminal.LastKey)
}

func (s *Session) killed(now time.Time, e launcher.Exited) {
	var next alerts.Sequel
	if s.kill.Verdict.Cause != "" {
		next.Pause = s.budget.Take()
	}
	s.retryAt, s.kill.Forced, s.kill.Plan = now.Add(next.Pause), e.Forced, s.plan
	s.tab.Say(s.narrator.Killed(s.scene(now), s.kill, next))
}

func (s *Session) crashed(now time.Time, what string) {
	switch {
	case s.config.NoRestart:
		s.narrator.Crashed(s.scene(now), what, alerts.Sequel{Halted: true})
		s.end(now, "", false)
	case s.paused:
		s.tab.Say(s.narrator.Crashed(s.scene(now), what, alerts.Sequel{Halted: true}) + " Press a key to restart, or Ctrl-C to end.")
	case s.budget.Spent():
		retry := s.budget.Take()
		s.retryAt = now.Add(retry)
		s.tab.Say(s.narrator.GaveUp(s.scene(now), what, retry) + " Ctrl-C ends.")
	default:
		pause := s.budget.Take()
		s.retryAt = now.Add(pause)
		s.tab.Say(s.narrator.Crashed(s.scene(now), what, alerts.Sequel{Pause: pause}))
	}
}

func (s *Session) end(now time.Time, what string, atKeyboard bool) {
	s.phase = over
	s.narrator.Ended(s.scene(now), what, atKeyboard)
}

func (s *Session) restart(now time.Time) {
	s.retryAt = time.Time{}
	s.restarts++
	if s.returning != nil {
		s.returning.startedAt = now
	}
	if err := s.launch(now); err != nil { // an update may be replacing the program
		s.crashed(now, alerts.StartFailure(err))
	}
}

func (s *Session) launch(now time.Time) error {
	run, err := s.tab.Start(now, s.plan)
	if err != nil {
		return err
	}
	s.phase, s.run, s.verdict = running, run, watch.Verdict{}
	s.memory.Begin(run, now, s.left)
	if s.plan.Idle {
		s.memory.DiscountTurn()
	}
	return nil
}

// A comeback is a restart that has not been announced.
type comeback struct {
	hadLink   bool
	startedAt time.Time
	upAt      time.Time
}

// stillReturning sends `resumed` when it is due, and reports whether it is not yet.
// A link that was up is waited for, unless there is something else to tell.
func (s *Session) stillReturning() bool {
	r, now := s.returning, s.memory.Last().Now
	if r == nil {
		return false
	}
	if s.memory.Up() && r.upAt.IsZero() {
		r.upAt = now
	}
	calm := s.verdict.Action == watch.Leave || s.verdict.Action == watch.Unsure
	if calm && (!s.memory.Up() || r.hadLink && s.memory.Link() == watch.LinkPending && now.Sub(r.upAt) < s.config.Rules.Start) {
		return true
	}
	s.announceReturn(now)
	return false
}

func (s *Session) announceReturn(now time.Time) {
	r := s.returning
	if r == nil || r.upAt.IsZero() {
		return
	}
	back := alerts.Return{Outcome: s.plan.Check(s.memory.Last().Status), Took: r.upAt.Sub(r.startedAt), HadLink: r.hadLink}
	s.returning = nil
	s.narrator.Resumed(s.scene(now), back)
}
