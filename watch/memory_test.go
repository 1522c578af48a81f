package watch

import (
	"testing"
	"time"
)

// Each change comes at the very end of a slow look, which follows a rest.
func TestNoTimeoutEndsEarly(t *testing.T) {
	const look = 1500 * time.Millisecond
	for name, c := range map[string]struct {
		state          State
		before, change func(*timeline)
		action         Action
		timeout        time.Duration
	}{
		"a prompt":    {state: Busy, change: func(l *timeline) { l.Status.State = Waiting }, action: Restart, timeout: defaults.Waiting},
		"a last step": {state: Busy, change: func(l *timeline) { l.Conversation.Steps++ }, action: Restart, timeout: defaults.Busy},
		"last output": {state: Busy, change: func(l *timeline) { l.Terminal.Output++; l.mute = true }, action: Restart, timeout: defaults.Frozen},
		"a stop":      {state: Idle, change: func(l *timeline) { l.Stopped = true }, action: Restart, timeout: defaults.Frozen},
		"a lost link": {state: Idle, change: func(l *timeline) { l.drop(DropGaveUp); l.Online = Yes }, action: Restart, timeout: defaults.Link},
		"a lost file": {state: Idle, change: func(l *timeline) { l.Legibility = Missing }, action: Block, timeout: defaults.Start},
		"the end of a job": {
			state: Waiting, before: func(l *timeline) { l.Commands = 1; l.pass(5 * time.Minute) },
			change: func(l *timeline) { l.Commands = 0 }, action: Restart, timeout: lead(defaults.Waiting),
		},
		"a prompt on waking": {
			state: Waiting, change: func(l *timeline) { l.Now = l.Now.Add(time.Hour); l.Until = l.Now.Add(look) },
			action: Restart, timeout: defaults.Waiting,
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newTimeline(defaults, c.state)
			if c.before != nil {
				c.before(l)
			}
			l.Now = l.Now.Add(defaults.Rest())
			l.Until = l.Now.Add(look)
			c.change(l)
			l.memory.Observe(l.Observation)
			if since := l.memory.SinceProgress(); since < 0 {
				t.Errorf("progress was %s ago", since)
			}

			changed := l.Until
			for l.Now = changed; Judge(l.memory).Action != c.action && l.Now.Sub(changed) < time.Hour; {
				l.pass(time.Second)
			}
			if took := l.Now.Sub(changed); took != c.timeout {
				t.Errorf("the verdict came %s after the change, want %s", took, c.timeout)
			}
		})
	}
}

func TestProbeAfterASlowLookHasItsWholeHold(t *testing.T) {
	l := newTimeline(defaults, Busy)
	l.mute = true
	l.pass(9 * time.Second)
	l.Now, l.Until = l.Now.Add(time.Second), l.Now.Add(4*time.Second)
	l.memory.Observe(l.Observation)
	l.memory.Probed()

	for l.Now = l.Until; Judge(l.memory).Cause != CauseFrozen && l.Now.Sub(l.Until) < time.Minute; {
		l.pass(time.Second)
	}
	if took := l.Now.Sub(l.Until); took != defaults.ProbeHold() {
		t.Errorf("the probe had %s, want %s", took, defaults.ProbeHold())
	}
}
