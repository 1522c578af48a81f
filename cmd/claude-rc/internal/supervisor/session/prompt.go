package session

import (
	"time"

	"claude-rc/cmd/claude-rc/internal/supervisor/alerts"
	"claude-rc/watch"
)

// prompt is the approval, question or plan that Claude is waiting at.
type prompt struct {
	stamp     watch.Stamp
	since     time.Time // zero while there is none
	offeredAt time.Time // when a request for it could last be answered from afar
	rungFor   time.Time // the restart that the bell has warned of
}

// conversingTime is how long after an answer from the phone the next prompt is sent there at once.
const conversingTime = 2 * time.Minute

// answerTime is how long after a request has been answered the status may still show its prompt.
const answerTime = 3 * time.Second

// followPrompt asks the phone about a prompt that has stood with nobody at the keyboard.
func (s *Session) followPrompt(now time.Time) {
	o := s.memory.Last()
	if o.Legibility != watch.Understood {
		return
	}
	standing := o.Status.State == watch.Waiting && (!o.Status.AtMenu() || o.Conversation.InTurn)
	if !s.prompt.since.IsZero() && (!standing || o.Status.Stamp() != s.prompt.stamp) {
		s.prompt = prompt{}
		s.narrator.Answered(s.scene(now))
	}
	if !standing {
		return
	}
	if s.prompt.since.IsZero() {
		s.prompt = prompt{stamp: o.Status.Stamp(), since: now}
	}
	s.ringBeforeRestart(now)

	patience := s.config.AskAfter
	conversing := s.answeredAt.After(o.Terminal.LastLocalKey) && now.Sub(s.answeredAt) < conversingTime
	if conversing {
		patience = min(patience, s.config.Rules.Poll()) // the hook's request may come a moment after the status
	}
	if s.config.AskAfter == 0 || o.Terminal.Cooked || now.Sub(s.prompt.since) < patience || now.Sub(o.Terminal.LastLocalKey) < patience {
		return
	}
	var offer alerts.Offer
	if s.config.Offer != nil {
		offer = s.config.Offer(o)
	}
	if offer.Request != nil {
		s.prompt.offeredAt = now
	} else if now.Sub(s.prompt.offeredAt) < answerTime {
		return
	}
	s.narrator.Asking(s.scene(now), s.work, offer)
}

// ringBeforeRestart warns someone who is reading the prompt at the keyboard.
func (s *Session) ringBeforeRestart(now time.Time) {
	v := s.work
	if v.Cause == watch.CauseWaiting && v.Action == watch.Warn && v.Delay == watch.NoDelay && !v.Due.IsZero() &&
		v.Due.Sub(now) <= alerts.LastWarning && !v.Due.Equal(s.prompt.rungFor) {
		s.prompt.rungFor = v.Due
		s.tab.Ring(s.narrator.KeyboardWarning(v.Due.Sub(now)))
	}
}
