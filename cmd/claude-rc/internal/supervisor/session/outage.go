package session

import (
	"fmt"
	"time"

	"claude-rc/cmd/claude-rc/internal/supervisor/alerts"
	"claude-rc/watch"
)

// An outage is a spell in which the API fails Claude's turns for a reason that
// passes. It lasts from the first failure until a reply gets through whole; see also [relapses].
type outage struct {
	began    time.Time // zero if there is no outage
	failedAt time.Time // when the present failure was first seen; zero while a try is under way
	tries    int
	lastTry  alerts.Cure
	noInbox  bool // A note could not be sent.
	lostIn   int  // the last run in which a note never arrived; that one may have been frozen, so the next gets notes again

	next alerts.Outage // as of the last look, while a failure stands
}

// The schedule of tries, in minutes. A shorter max_backoff shortens the minute.
var tryPauses = [...]float64{1.0 / 6, 1, 2, 5, 10, 15}

const (
	lastingMinutes = 15
	// graceMinutes is how long after a limit's reset Claude gets to go on by itself.
	graceMinutes  = 2
	longestOutage = 12 * time.Hour
)

func (s *Session) minutes(n float64) time.Duration {
	return time.Duration(n * float64(min(s.config.MaxBackoff, time.Minute)))
}

// handlesAsOutage reports whether a verdict is on an outage that we, or Claude itself, will see through.
func (s *Session) handlesAsOutage(v watch.Verdict) bool {
	return v.Delay == watch.DelayRetries || v.Cause.IsPassing() && s.config.AutoContinue && s.wanted == wantUp && !s.config.Foreign
}

// renewOutage starts the schedule anew after an action of the user's. If they have
// tried for themselves, or the tries had ended, they hear of another failure too.
func (s *Session) renewOutage(now time.Time, userTried bool) {
	if s.outage.began.IsZero() {
		return
	}
	if userTried || now.Sub(s.outage.began) > longestOutage {
		s.narrator.OutageRenewed()
	}
	s.outage = outage{began: now}
}

func (o *outage) asksNetwork() bool {
	return o.next.Verdict.Cause == watch.CauseNetwork && !o.next.Expired
}

// followOutage ends an outage, or begins its schedule anew, on what is new since an earlier observation.
func (s *Session) followOutage(before watch.Observation) {
	o := s.memory.Last()
	if s.relapses.follow(before.Conversation, o.Conversation); s.outage.began.IsZero() {
		return
	}
	noFailure := o.Conversation.Failure.Cause == ""
	switch {
	case o.Conversation.Advances != before.Conversation.Advances && !s.relapses.chronic():
		s.settleTry(worked)
		tries := s.outage.tries
		if !s.outage.failedAt.IsZero() { // the last try had failed, so this was not its doing
			tries = 0
		}
		s.narrator.OutageOver(s.scene(o.Now), tries, s.outage.lastTry)
		s.outage = outage{}
	case o.Conversation.Prompts != before.Conversation.Prompts:
		s.renewOutage(o.Now, true)
	case noFailure && s.state.name == watching && o.BetweenTurns() && s.memory.SinceProgress() >= effectTime:
		s.settleTry(failed)
		s.narrator.OutageDropped(s.scene(o.Now))
		s.outage = outage{}
	case noFailure:
		s.outage.failedAt = time.Time{}
	case !o.Conversation.Failure.Cause.IsPassing():
		s.settleTry(failed)
	}
}

func (s *Session) settleTry(result cureResult) {
	if s.tryUnderWay() {
		s.lastCure.result = result
	}
}

// planTry works out the next try of an outage, and begins the outage if it is new.
func (s *Session) planTry(now time.Time) {
	o, seen := &s.outage, s.memory.Last()
	if o.began.IsZero() {
		o.began = now
		s.relapses.outages++
	}
	if s.work.Delay == watch.DelayRetries && o.tries == 0 {
		o.began = now.Add(-s.work.For)
	}
	o.next = alerts.Outage{Verdict: s.work, For: now.Sub(o.began), Tries: o.tries, Last: o.lastTry}
	o.next.Lasting = o.next.For >= s.minutes(lastingMinutes)
	if s.work.Delay == watch.DelayRetries {
		return
	}
	if o.failedAt.IsZero() {
		o.failedAt = now
		s.settleTry(failed)
	}
	o.next.FailedAt = o.failedAt

	due := o.failedAt.Add(s.minutes(tryPauses[min(o.tries, len(tryPauses)-1)]))
	switch failure := seen.Conversation.Failure; {
	case failure.Cause != watch.CauseLimit:
	case failure.ResetAt.IsZero():
		due = o.failedAt.Add(s.minutes(tryPauses[len(tryPauses)-1]))
	default:
		if afterGrace := failure.ResetAt.Add(s.minutes(graceMinutes)); afterGrace.After(due) {
			due = afterGrace
		}
		if failure.ResetAt.After(now) { // waiting for a reset is not failing
			o.began, o.next.For = now, 0
		}
	}

	o.next.Expired = o.next.For > longestOutage
	o.next.Offline = o.asksNetwork() && seen.Online == watch.No
	// A note would only queue behind a menu, such as the one that a usage limit can open.
	if o.noInbox || o.lostIn == s.run || seen.Status.AtMenu() || !s.mayNudge() {
		restartAt, delay := s.memory.EarliestRestart(due)
		o.next.Next, o.next.Due, o.next.Sparing = alerts.Restart, restartAt, delay != watch.NoDelay && restartAt.After(now)
	} else {
		o.next.Next, o.next.Due = alerts.Nudge, s.memory.EarliestNudge(due)
	}
}

func (s *Session) tryIfDue(now time.Time) {
	o, seen := &s.outage, s.memory.Last()
	// A check of the network that never answers must not hold the try back for ever.
	unchecked := o.asksNetwork() && seen.Online == watch.Unasked && now.Sub(o.failedAt) < effectTime
	if o.next.Next == "" || o.next.Expired || o.next.Offline || unchecked || now.Before(o.next.Due) || !seen.BetweenTurns() && !seen.Status.AtMenu() {
		return
	}

	if o.next.Next == alerts.Nudge {
		if err := s.tab.Nudge(s.run, outageNote(now, s.work.Cause, o.tries+1)); err != nil {
			s.config.Log.Info("cannot nudge, so a restart takes its place", "error", err)
			o.noInbox = true
			return
		}
	}
	o.tries, o.lastTry = o.tries+1, o.next.Next
	s.beginCure(now, o.lastTry, o.tries)
	if o.next = (alerts.Outage{}); o.lastTry == alerts.Nudge {
		s.enter(now, state{name: nudging, deadline: now.Add(effectTime), verdict: s.work, before: seen})
	} else {
		o.failedAt = time.Time{}
		s.stop(now, s.work)
	}
}

func (s *Session) awaitReceipt(now time.Time) {
	if c := s.memory.Last().Conversation; c.Notes != s.state.before.Conversation.Notes || c.Failure.Cause == "" {
		s.outage.failedAt = time.Time{}
		s.enter(now, state{name: watching})
	}
}

// noteWasLost has a restart take the place of the same try.
func (s *Session) noteWasLost(now time.Time) {
	s.lastCure.settle(failed)
	s.task.cures--
	s.outage.lostIn, s.outage.tries = s.run, max(0, s.outage.tries-1)
	s.enter(now, state{name: watching})
	s.narrator.NoteLost(s.scene(now))
	s.look(now)
}

func outageNote(now time.Time, cause watch.Cause, try int) string {
	return note(now, fmt.Sprintf("Your last turn was cut short by %s, which may have passed by now. "+
		"Please carry on with the user's task from where it left off. This is try %d.", alerts.CauseName(cause), try))
}
