package watch

import "time"

// Judge returns the verdict on a session as of its last observation. The first
// rule that fits decides.
func Judge(m *Memory) Verdict {
	v := Verdict{}
	if m.woke {
		v.Action = Unsure
	}
	for _, rule := range []func() Verdict{m.cooked, m.unreadable, m.frozen, m.failed, m.waiting, m.busy, m.deadLink} {
		found := rule()
		if found.Action != Leave {
			v = found
			break
		}
		if !found.Due.IsZero() && (v.Due.IsZero() || found.Due.Before(v.Due)) {
			v.Cause, v.Due = found.Cause, found.Due
		}
	}
	if m.last.Terminal.Cooked && v.Action == Unsure && m.up && m.last.Conversation.Failure.Cause == "" {
		v.Action = Leave // the key that opened the editor has answered any warning
	}
	v.Run, v.Work, v.Probe = m.run, m.workInFlight(), m.probeIsDue()
	return v
}

// cooked leaves an external editor or a suspended Claude alone. A pty is also
// cooked until Claude has started, which excuses nothing.
func (m *Memory) cooked() Verdict {
	if m.up && m.last.Terminal.Cooked {
		return Verdict{Action: Unsure}
	}
	return Verdict{}
}

func (m *Memory) unreadable() Verdict {
	o := m.last
	unread := o.Now.Sub(m.legibleAt)
	switch {
	case o.Legibility == Understood:
		return Verdict{}
	case m.everUp && !m.up && o.Legibility != Garbled && o.Conversation.RepliedAt.Equal(m.repliedBefore):
		// An earlier run wrote files that we could read, and this one shows no life at all.
		if m.SinceProgress() < m.rules.Start {
			return Verdict{Action: Unsure}
		}
		return Verdict{Action: Restart, Cause: CauseNoStart, For: unread, Due: o.Now}
	case unread < m.rules.Start:
		return Verdict{Action: Unsure}
	case o.Legibility == Missing:
		return Verdict{Action: Block, Cause: CauseNoStatus, For: unread}
	default:
		return Verdict{Action: Block, Cause: CauseUnreadable, For: unread}
	}
}

func (m *Memory) frozen() Verdict {
	timeout := m.rules.Frozen
	switch {
	case timeout == 0:
		return Verdict{}
	case m.last.Stopped:
		return m.countdown(CauseFrozen, m.runningAt, m.runningAt.Add(timeout), lead(timeout))
	case m.probedAt.IsZero() || m.last.Now.Sub(m.probedAt) < m.rules.ProbeHold():
		return Verdict{}
	default:
		// A probe that came late still leaves time for the warning.
		due := later(m.silentAt().Add(timeout), m.probedAt.Add(m.rules.ProbeHold()+lead(timeout)))
		return m.countdown(CauseFrozen, m.silentAt(), due, lead(timeout))
	}
}

func (m *Memory) silentAt() time.Time { return later(m.progressAt, m.outputAt) }

// probeIsDue spaces probes out, since each can leave marks on the screen.
func (m *Memory) probeIsDue() bool {
	o := m.last
	if m.rules.Frozen == 0 || !o.Terminal.Relayed || o.Terminal.Cooked || o.Stopped || !m.probedAt.IsZero() ||
		o.Legibility != Understood || o.Status.State != Busy && o.Status.State != Waiting {
		return false
	}
	silence := m.rules.Frozen / 3
	for range m.probes {
		silence = min(silence*probeFactor, maxProbeGap)
	}
	return o.Now.Sub(m.silentAt()) >= silence
}

// failed restarts only when what ended the turn has passed: a session can stay
// dead after its limit resets, or after a login elsewhere.
func (m *Memory) failed() Verdict {
	failure := m.last.Conversation.Failure
	if failure.Cause == "" {
		return Verdict{}
	}
	v := Verdict{Action: Block, Cause: failure.Cause, For: m.SinceProgress(), AskLogin: failure.Cause == CauseLogin}
	passed := failure.ResetAt
	if m.loggedOut && m.last.LoggedIn == Yes {
		passed = m.last.Now
	}
	if !passed.IsZero() {
		v.Due = m.postpone(later(passed, m.progressAt.Add(lead(m.rules.Start))), lead(m.rules.Start))
		if s := m.last.Status; !m.last.Now.Before(passed) && (s.State == Busy || s.State == Waiting && !s.AtMenu()) {
			return Verdict{} // work has resumed
		} else if !m.last.Now.Before(v.Due) {
			v.Action = Restart
		}
	}
	return v
}

func (m *Memory) waiting() Verdict {
	o, timeout := m.last, m.rules.Waiting
	if o.Status.State != Waiting || timeout == 0 {
		return Verdict{}
	}
	switch {
	case o.Status.AtMenu() && !o.Conversation.InTurn:
		return m.after(timeout, Block, CauseMenu)
	case o.Conversation.Legibility == Garbled:
		return m.after(timeout, Block, CauseUnreadable)
	case m.promptRestarts >= maxPromptRestarts:
		return m.after(timeout, GiveUp, CauseWaiting)
	}

	for range m.promptRestarts {
		timeout *= waitFactor
	}
	due := m.progressAt.Add(timeout)
	warnFrom := due.Add(-lead(timeout))
	if m.workInFlight() {
		if m.rules.Busy == 0 {
			return m.after(timeout, Warn, CauseWaiting)
		}
		due = later(due, m.progressAt.Add(m.rules.Busy))
	}
	v := m.countdown(CauseWaiting, m.progressAt, due, lead(timeout))
	if v.Action == Leave && !o.Now.Before(warnFrom) {
		v.Action = Warn
	}
	return v
}

func (m *Memory) busy() Verdict {
	timeout := m.rules.Busy
	switch {
	case m.last.Status.State != Busy || timeout == 0:
		return Verdict{}
	case m.last.Conversation.Legibility != Understood:
		return m.after(timeout, Block, CauseUnreadable)
	case m.workInFlight():
		return m.countdown(CauseBusy, m.progressAt, m.progressAt.Add(workFactor*timeout), lead(timeout))
	default:
		return m.countdown(CauseBusy, m.progressAt, m.progressAt.Add(timeout), lead(timeout))
	}
}

func (m *Memory) deadLink() Verdict {
	o, down := m.last, m.last.Now.Sub(m.linkAt)
	if dead := m.link == LinkDown && down >= m.rules.Link || m.link == LinkPending && down >= m.rules.Start; !dead {
		return Verdict{}
	}
	v := Verdict{Action: Block, Cause: CauseLink, For: down, Drop: m.drop}
	quiet := o.Status.State == Idle && !m.workInFlight() && m.SinceProgress() >= m.rules.Link && !o.Now.Before(m.holdUntil)
	v.AskNetwork = m.drop == DropGaveUp && quiet
	if v.AskNetwork && o.Online == Yes {
		v.Action, v.Due = Restart, o.Now
	}
	return v
}

// after returns a verdict without a restart, once progress is a timeout behind.
func (m *Memory) after(timeout time.Duration, action Action, cause Cause) Verdict {
	if m.SinceProgress() < timeout {
		return Verdict{}
	}
	return Verdict{Action: action, Cause: cause, For: m.SinceProgress()}
}

// countdown returns the verdict on a stall that began at since and is due a restart.
func (m *Memory) countdown(cause Cause, since, due time.Time, lead time.Duration) Verdict {
	now := m.last.Now
	v := Verdict{Cause: cause, For: now.Sub(since), Due: m.postpone(due, lead)}
	// Work between two bursts is still active.
	v.Active = m.workInFlight() && now.Sub(m.activeAt) < lead
	switch {
	case !now.Before(v.Due):
		v.Action = Restart
	case !now.Before(due.Add(-lead)):
		v.Action = Warn
	}
	return v
}

// postpone moves a restart behind the user's hold, and leaves time for a warning
// after work has gone quiet or ended.
func (m *Memory) postpone(due time.Time, lead time.Duration) time.Time {
	due = later(later(due, m.holdUntil), m.activeAt.Add(2*lead))
	if !m.workInFlight() {
		due = later(due, m.workAt.Add(lead))
	}
	return due
}
