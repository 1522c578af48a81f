package session

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"claude-rc/launcher"
	"claude-rc/notify/order"
	"claude-rc/watch"
)

const recovered = "stalled killed resumed "

func asks(s *sim)  { s.become(watch.Waiting) }
func hangs(s *sim) { s.become(watch.Busy) }

func (s *sim) expect(kinds, lives string) {
	s.t.Helper()
	if got := s.kinds(); got != strings.TrimSpace(kinds) {
		s.t.Errorf("alerts: got %q, want %q", got, kinds)
	}
	if got := fmt.Sprint(s.lives()); lives != "" && got != lives {
		s.t.Errorf("runs: got %s, want %s", got, lives)
	}
}

func TestPromptThatNobodyAnswersAllNight(t *testing.T) {
	s := newSim(t, defaults, asks)
	s.pass(10 * time.Hour)
	s.expect(strings.Repeat(recovered, 3)+"gave_up", "[2m1s 10m2s 50m5s]")
	if !s.alive {
		t.Error("the prompt no longer waits for the user")
	}
}

func TestOnlyTheUsersActionBringsTheShortWaitBack(t *testing.T) {
	for name, c := range map[string]struct {
		act   func(*sim)
		reset bool
	}{
		"a key":            {func(s *sim) { s.seen.Terminal.LastKey = s.now }, true},
		"a command":        {func(s *sim) { s.Obey(s.now, order.Order{Verb: order.Resume, Run: 2}) }, true},
		"an answer":        {asks, true},
		"a prompt":         {func(s *sim) { s.seen.Conversation.Prompts++; s.seen.Conversation.Steps++ }, true},
		"a subagent's row": {func(s *sim) { s.seen.Conversation.Steps++ }, false},
	} {
		s := newSim(t, defaults, asks)
		s.pass(5 * time.Minute)
		c.act(s)
		if s.pass(110 * time.Second); len(s.starts) != 2 {
			t.Errorf("%s brings a restart on at once", name)
		}
		if s.pass(time.Minute); (len(s.starts) == 3) != c.reset {
			t.Errorf("%s: %d starts", name, len(s.starts))
		}
	}
}

func TestFrozenIsBackWithin40Seconds(t *testing.T) {
	s := newSim(t, defaults, hangs)
	s.pass(time.Minute)
	s.mute = true
	s.pass(40 * time.Second)
	s.expect(recovered, "")
}

func TestMachineThatWakesAfter8HoursKillsNothing(t *testing.T) {
	for _, onStart := range []func(*sim){asks, hangs} {
		s := newSim(t, defaults, onStart)
		s.pass(time.Minute)
		s.now = s.now.Add(8 * time.Hour)
		s.pass(80 * time.Second)
		s.expect("", "[]")
	}
}

func TestCrashesBackOffAndAreThenTriedEvery15Minutes(t *testing.T) {
	s := newSim(t, defaults, func(s *sim) {
		if len(s.starts) > 1 {
			s.seen.Legibility = watch.Missing
		}
	})
	s.pass(time.Second)
	for len(s.starts) < 8 {
		if s.alive {
			s.exit(1)
		} else {
			s.pass(time.Millisecond)
		}
	}
	s.expect(strings.Repeat("crashed ", 5)+"gave_up", "[1s 1s 4s 15s 1m0s 15m0s 15m0s]")
}

func TestTurnThatEndsWellResetsTheCount(t *testing.T) {
	s := newSim(t, defaults, hangs)
	for range 2 * launcher.MaxRestarts {
		s.pass(time.Minute)
		s.seen.Conversation.GoodTurns++
		s.pass(10 * time.Minute)
	}
	if strings.Contains(s.kinds(), "gave_up") || len(s.starts) <= 2*launcher.MaxRestarts {
		t.Errorf("after %d starts: %s", len(s.starts), s.kinds())
	}
}

func TestAnswerToOurIdlePromptDoesNotResetTheCount(t *testing.T) {
	s := newSim(t, defaults, func(*sim) {})
	for range launcher.MaxRestarts + 1 {
		s.pass(2 * time.Minute)
		s.seen.Conversation.GoodTurns++
		s.pass(time.Minute)
		s.exit(137)
	}
	s.expect(strings.Repeat("crashed resumed ", launcher.MaxRestarts)+"gave_up", "")
}

func TestRestartThatComesSoonerThanAnnouncedIsAnnouncedAgain(t *testing.T) {
	s := newSim(t, defaults, asks)
	s.seen.Commands = 1
	s.pass(3 * time.Minute)
	s.seen.Commands = 0
	s.pass(time.Minute)
	s.expect("stalled "+recovered, "")
}

func TestResumedWaitsForALinkThatWasUp(t *testing.T) {
	s := newSim(t, defaults, func(s *sim) {
		if len(s.starts) > 1 {
			s.seen.Status.Bridge = ""
		}
	})
	s.pass(time.Second)
	s.exit(137)
	s.pass(55 * time.Second)
	s.expect("crashed", "")
	s.pass(time.Hour)
	s.expect("crashed resumed blocked", "[1s]")
	if body := s.alerts[1].Body; !strings.Contains(body, "The link is not back yet.") {
		t.Errorf("resumed says %q", body)
	}
}

func TestLateOrderMissesTheNextRun(t *testing.T) {
	s := newSim(t, defaults, asks)
	s.pass(3 * time.Minute)
	if done, _ := s.Obey(s.now, order.Order{Verb: order.Restart, Run: 1}); done {
		t.Error("it was obeyed")
	}
	s.pass(time.Minute)
	s.expect(recovered, "")
}

func TestRestingSessionIsLookedAtLessOftenUntilItDraws(t *testing.T) {
	s := newSim(t, defaults, func(*sim) {})
	s.pass(time.Minute)
	resting := s.NextTick(s.now)
	s.draw()
	if s.Tick(s.now); resting != 3*time.Second || s.NextTick(s.now) != time.Second/2 {
		t.Errorf("every %s at rest, and then every %s", resting, s.NextTick(s.now))
	}
}
