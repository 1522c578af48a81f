package session

import (
	"time"

	"claude-rc/watch"
)

// wanted is what the user wants of a session, whatever state it is in.
type wanted int

const (
	wantUp   wanted = iota // cure whatever can be cured
	wantHeld               // alert only
	wantQuit               // end Claude, and then the session
)

func (w wanted) String() string { return [...]string{"up", "held", "quit"}[w] }

// stateName names a state. docs/architecture.md draws them.
type stateName string

const (
	watching      stateName = "watching"       // Claude runs, and no cure is under way
	nudging       stateName = "nudging"        // a note has been sent, and its receipt is awaited
	endingStep    stateName = "ending step"    // a stuck command or hook has been told to end
	stopping      stateName = "stopping"       // the run has been told to end
	unkillable    stateName = "unkillable"     // the run has outlived SIGKILL
	backingOff    stateName = "backing off"    // no Claude runs until the deadline
	down          stateName = "down"           // no Claude runs until the user acts
	awaitingOwner stateName = "awaiting owner" // no Claude runs until something else starts one
	resuming      stateName = "resuming"       // a restarted Claude has not reported a status
	reconnecting  stateName = "reconnecting"   // a restarted Claude has not brought back its link
	ended         stateName = "ended"
)

// watched reports whether a Claude runs that we have not told to end.
func (n stateName) watched() bool {
	return n == watching || n == nudging || n == endingStep || n == resuming || n == reconnecting
}

// ending reports whether a Claude runs that we have told to end.
func (n stateName) ending() bool { return n == stopping || n == unkillable }

// A state has at most one deadline, which goes with it, so no timer can be stale.
type state struct {
	name     stateName
	since    time.Time
	deadline time.Time

	// While a cure is under way, these hold what it is for and how things stood when it began.
	verdict watch.Verdict
	before  watch.Observation
	// While awaiting the owner, cleanExit says that the last run may have been ended by the user.
	cleanExit bool
}

// enter makes every transition.
func (s *Session) enter(now time.Time, next state) {
	details := []any{"from", s.state.name, "to", next.name, "wanted", s.wanted, "run", s.run}
	if next.verdict.Cause != "" {
		details = append(details, "cause", next.verdict.Cause)
	}
	if !next.deadline.IsZero() {
		details = append(details, "for", next.deadline.Sub(now))
	}
	s.config.Log.Info("state", details...)
	next.since = now
	s.state = next
}

func (s *Session) deadlinePassed(now time.Time) {
	switch s.state.name {
	case nudging:
		s.noteWasLost(now)
	case endingStep:
		s.stepSurvived(now)
	case backingOff:
		s.restart(now)
	case reconnecting:
		s.announceReturn(now)
	case awaitingOwner:
		s.end(now, ending{by: cutShort, why: "Nothing has started it again.", atKeyboard: s.state.cleanExit})
	case watching, stopping, unkillable, down, resuming, ended: // these have no deadline
	}
}
