package session

import (
	"cmp"
	"time"

	"claude-rc/notify"
	"claude-rc/notify/order"
	"claude-rc/watch"
)

// Obey carries out an order, other than one about the screen.
func (s *Session) Obey(now time.Time, o order.Order) (done bool, text string) {
	s.Tick(now) // an incident may have ended since the last look
	if o.Run != s.run || o.Ticket != "" && !s.narrator.Open(o.Ticket) || s.phase == over || s.quitting != "" {
		return false, "That is out of date, so nothing was done."
	}
	switch o.Verb {
	case order.Restart:
		return s.obeyRestart(now, o)
	case order.Wait:
		if s.phase != running {
			return false, "It is too late: the restart has begun."
		}
		s.memory.Hold(now.Add(order.WaitTime))
		s.narrator.Remind()
		text = "No restart for " + notify.Span(order.WaitTime) + "."
	case order.Pause:
		s.paused, s.retryAt = true, time.Time{}
		text = "Automatic restarts are off. Alerts go on."
	case order.Resume:
		s.paused, s.config.NoRestart = false, false
		s.retryAt = now
		s.narrator.Remind()
		text = "Automatic restarts are on."
	default:
		return false, "This claude-rc does not know that command."
	}
	s.Record(now, o, text)
	return true, text
}

func (s *Session) obeyRestart(now time.Time, o order.Order) (done bool, text string) {
	if s.phase == stopping {
		return false, "It is restarting already."
	}
	s.Record(now, o, "Restarting.")
	if s.phase == down {
		s.restart(now)
	} else {
		s.announceReturn(now)
		s.stop(watch.Verdict{})
	}
	return true, "Restarting."
}

// Record puts an action of the user's in the history. It shows that someone is there.
func (s *Session) Record(now time.Time, o order.Order, what string) {
	from := "From a terminal: "
	if o.Phone.User != 0 {
		from = "From Telegram: "
	}
	s.budget.Reset()
	s.memory.Attended(now)
	s.narrator.Command(s.scene(now), string(o.Verb), from+string(o.Verb)+". "+what)
}

// Moment identifies what Claude is asking. Any answer to it makes a new moment.
type Moment struct {
	Run     int // 0 while no Claude runs
	stamp   watch.Stamp
	pending string
	lastKey int64
}

// Moment looks at the session and returns the present moment.
func (s *Session) Moment(now time.Time) Moment {
	if s.Tick(now); s.phase != running {
		return Moment{}
	}
	o := s.memory.Last()
	return Moment{s.run, o.Status.Stamp(), o.Conversation.Pending, o.Terminal.LastKey.UnixNano()}
}

// Describe returns the session's state, apart from the process and folder that it has.
func (s *Session) Describe(now time.Time) order.Session {
	o := s.memory.Last()
	d := order.Session{
		Tab: s.narrator.Tab, Project: s.narrator.Project, Run: s.run, SessionID: o.Status.SessionID,
		Restarts: s.restarts, Paused: !s.automatic(), Link: order.Link(watch.LinkDown),
		SinceProgress: int((s.memory.SinceProgress() + now.Sub(o.Now)).Seconds()),
	}
	switch {
	case s.phase == stopping:
		d.State, d.Next = order.Restarting, "resume once it has ended"
	case s.phase != running && s.retryAt.IsZero():
		d.State, d.Next = order.Down, "nothing until you restart it"
	case s.phase != running:
		d.State, d.Next = order.Down, "resume in "+notify.Span(s.retryAt.Sub(now))
	default:
		d.State = order.State(notify.PlainName(string(o.Status.State)))
		if o.Legibility != watch.Understood && s.verdict.Action == watch.Block {
			d.State = order.Unknown
		}
		d.State, d.WaitingFor = cmp.Or(d.State, order.Starting), notify.PlainName(o.Status.WaitingFor)
		d.ClaudePID, d.Link, d.URL, d.Next = o.Status.PID, order.Link(s.memory.Link()), o.Status.URL(), s.next(now)
	}
	return d
}

func (s *Session) next(now time.Time) string {
	switch v := s.verdict; {
	case v.Active:
		return "no restart while its work uses the processor"
	case !v.Due.IsZero():
		return "restart in " + notify.Span(v.Due.Sub(now)) + " unless it moves on"
	case v.Action == watch.Block, v.Action == watch.GiveUp:
		return "it needs you (" + string(v.Cause) + ")"
	case !s.automatic():
		return "alerts only; automatic restarts are off"
	default:
		return "keep watching"
	}
}
