package session

import (
	"time"

	"claude-rc/cmd/claude-rc/internal/supervisor/alerts"
	"claude-rc/launcher"
)

// leaveToOwner waits for whatever started a foreign session to start it again.
func (s *Session) leaveToOwner(now time.Time, e launcher.Exited, kill alerts.Kill) {
	clean, next := !e.Asked && e.Meant(), alerts.Sequel{Foreign: true}
	s.enter(now, state{name: awaitingOwner, deadline: now.Add(s.config.Rules.Start), cleanExit: clean})
	switch {
	case e.Asked:
		s.count.take()
		s.narrator.Killed(s.scene(now), kill, next)
	case !clean:
		s.narrator.Crashed(s.scene(now), "Claude Code has died.", next)
	}
}

// AwaitsOwner reports whether a foreign session has no Claude, and could adopt one.
func (s *Session) AwaitsOwner() bool { return s.state.name == awaitingOwner }

// Adopt takes on the run that the owner of a foreign session has started. The tab's Start then only reports it.
func (s *Session) Adopt(now time.Time) error {
	if s.state.cleanExit {
		return s.launch(now, watching)
	}
	endedAt := s.state.since
	s.restarts++
	err := s.launch(now, resuming)
	s.startedAt = endedAt
	return err
}
