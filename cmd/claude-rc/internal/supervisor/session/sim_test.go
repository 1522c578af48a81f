package session

import (
	"strings"
	"testing"
	"time"

	"claude-rc/cmd/claude-rc/internal/supervisor/alerts"
	"claude-rc/cmd/claude-rc/internal/supervisor/resume"
	"claude-rc/launcher"
	"claude-rc/notify"
	"claude-rc/watch"
)

var defaults = Config{
	Rules:      watch.Rules{Waiting: 2 * time.Minute, Busy: 10 * time.Minute, Frozen: 30 * time.Second, Start: time.Minute, Link: 2 * time.Minute},
	MaxBackoff: time.Minute,
}

// A sim is a tab with a Claude in it, on a clock of its own.
type sim struct {
	*Session
	t   *testing.T
	now time.Time

	seen    watch.Observation // what there is to see
	alive   bool
	mute    bool // it draws nothing, and is deaf to SIGTERM
	endsAt  time.Time
	onStart func(*sim) // what each run does once it is up
	onStop  func(*sim)
	starts  []time.Time
	alerts  []notify.Alert
}

func newSim(t *testing.T, config Config, onStart func(*sim)) *sim {
	s := &sim{t: t, now: time.Date(2026, 12, 24, 22, 0, 0, 0, time.UTC), onStart: onStart, onStop: func(*sim) {}}
	narrator := &alerts.Narrator{Project: "app", Host: "desk", Post: func(a notify.Alert) { s.alerts = append(s.alerts, a) }}
	var err error
	if s.Session, err = Start(s.now, config, s, narrator); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *sim) Start(now time.Time, _ resume.Plan) (int, error) {
	if s.alive {
		s.t.Fatal("a second Claude was started")
	}
	s.alive, s.mute, s.endsAt = true, false, time.Time{}
	s.starts = append(s.starts, now)
	c := &s.seen.Conversation
	c.Legibility, c.EverFound, c.Prompted, c.Failure, c.Queued = watch.Understood, true, true, watch.Failure{}, nil
	s.seen = watch.Observation{
		Files:    watch.Files{Legibility: watch.Understood, Status: watch.Status{SessionID: "id", State: watch.Idle, Bridge: "session_1"}, Conversation: *c},
		Terminal: watch.Terminal{Relayed: true, LastKey: s.seen.Terminal.LastKey},
	}
	s.onStart(s)
	return len(s.starts), nil
}

func (s *sim) Stop(run int) {
	if run != len(s.starts) || !s.alive {
		s.t.Fatalf("run %d was stopped, which is not running", run)
	}
	s.onStop(s)
	if s.endsAt = s.now.Add(time.Second / 2); s.mute {
		s.endsAt = s.now.Add(5 * time.Second)
	}
}

func (s *sim) Probe(int, time.Duration) { s.draw() }
func (s *sim) Say(string)               {}
func (s *sim) Setting() resume.Setting  { return resume.Setting{} }
func (s *sim) Traces() launcher.Traces  { return launcher.Traces{} }

func (s *sim) Observe(now time.Time, _ watch.Verdict) watch.Observation {
	s.seen.Now = now
	return s.seen
}

func (s *sim) draw() {
	if !s.mute && !s.seen.Stopped {
		s.seen.Terminal.Output++
	}
}

func (s *sim) become(state watch.State) {
	s.seen.Status.State, s.seen.Status.ChangedAt = state, s.now.UnixMilli()
	s.seen.Conversation.InTurn = state != watch.Idle
	s.seen.Conversation.Steps++
}

func (s *sim) exit(status int) {
	asked := !s.endsAt.IsZero()
	s.alive, s.endsAt = false, time.Time{}
	s.Handle(s.now, launcher.Exited{Run: len(s.starts), Status: status, Asked: asked})
}

// pass lets time pass, as the supervisor's loop would.
func (s *sim) pass(d time.Duration) {
	for end := s.now.Add(d); s.now.Before(end); {
		s.now = s.now.Add(s.NextTick(s.now))
		if s.seen.Status.State == watch.Busy {
			s.draw()
		}
		if !s.endsAt.IsZero() && !s.now.Before(s.endsAt) {
			s.exit(143)
		}
		s.Tick(s.now)
	}
}

func (s *sim) kinds() string {
	var kinds []string
	for _, a := range s.alerts {
		kinds = append(kinds, string(a.Kind))
	}
	return strings.Join(kinds, " ")
}

// lives returns how long each run but the last went on, with the pause after it.
func (s *sim) lives() (lives []time.Duration) {
	for i, start := range s.starts[1:] {
		lives = append(lives, start.Sub(s.starts[i]).Truncate(time.Second))
	}
	return lives
}
