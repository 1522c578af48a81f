// Package supervisor runs one tab: the loop that drives a session from the real
// clock, the launcher and the control socket, and the services beside it.
package supervisor

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"claude-rc/cmd/claude-rc/internal/config"
	"claude-rc/cmd/claude-rc/internal/supervisor/alerts"
	"claude-rc/cmd/claude-rc/internal/supervisor/control"
	"claude-rc/cmd/claude-rc/internal/supervisor/sensor"
	"claude-rc/cmd/claude-rc/internal/supervisor/session"
	"claude-rc/launcher"
	"claude-rc/notify"
	"claude-rc/notify/bot"
	"claude-rc/notify/order"
	"claude-rc/notify/telegram"
)

// Supervisor is everything that one tab needs.
type Supervisor struct {
	Settings *config.Settings
	Home     config.Home
	Claude   sensor.Claude
	Args     []string
	Dir      string
	Outbox   *notify.Outbox
	Services *Services        // started here, and left running so that the last alerts can go out
	Telegram *telegram.Client // nil unless it is one of the channels
	Narrator *alerts.Narrator
	Log      *slog.Logger

	started  time.Time
	launcher *launcher.Launcher
	session  *session.Session
	seat     *bot.Seat // nil unless commands are on
	keypad   keypad
	calls    chan func(now time.Time)
}

// Run supervises Claude until it ends for good, and returns its exit status.
func (s *Supervisor) Run(ctx context.Context) (status int, err error) {
	s.started, s.calls = time.Now(), make(chan func(time.Time))
	s.Narrator.Tab = control.NewTabID()
	s.Narrator.LinkOff = sensor.LinkOff(s.Claude.Getenv)
	if s.Claude.Getenv(sensor.StatusOff) != "" {
		s.Narrator.StatusOff = sensor.StatusOff
	}
	if s.Telegram != nil && s.Telegram.Config.Owner() != 0 {
		s.seat = bot.NewSeat(s.Home.Run(), s.Telegram.Token)
		s.Services.Work = append(s.Services.Work, s.newBot().Run)
	}

	s.launcher = launcher.Open(launcher.Config{
		Path: s.Claude.Path, Env: s.Claude.Env, KillGrace: s.Settings.KillGrace, Stdin: os.Stdin, Stdout: os.Stdout,
		KeepScreen: s.Settings.RemoteKeys,
		// A suspended process must not hold the bot, or a channel's queue, that other tabs need.
		Pause: func() func() {
			s.Services.Stop()
			return func() { s.Services.Start(ctx) }
		},
	})
	defer s.launcher.Close()

	s.session, err = session.Start(time.Now(), session.Config{
		Rules: s.Settings.Rules, MaxBackoff: s.Settings.MaxBackoff, NoRestart: s.Settings.NoRestart,
	}, s.newTab(ctx), s.Narrator)
	if err != nil {
		return 0, err
	}

	s.Services.Start(ctx)
	if server, err := control.Listen(s.Home.Run(), s.Narrator.Tab); err != nil {
		s.Log.Warn("status, restart and the phone's commands cannot reach this tab", "error", err)
	} else {
		defer server.Close()
		go server.Serve(ctx, s.answer)
	}
	return s.loop(), nil
}

// loop is the only goroutine that touches the session. The relay runs apart from
// it, so a panic here costs one step and not the user's terminal.
func (s *Supervisor) loop() int {
	tick := time.NewTimer(0)
	defer tick.Stop()
	for due := time.Now(); ; {
		var stirred <-chan struct{}
		if s.session.Resting() {
			stirred = s.launcher.Stirred()
		}
		step := s.session.Tick
		select {
		case <-stirred:
		case <-tick.C:
			due = time.Time{}
		case step = <-s.calls:
		case event := <-s.launcher.Events():
			s.Log.Info("event", "type", fmt.Sprintf("%T", event), "detail", event)
			step = func(now time.Time) { s.session.Handle(now, event) }
		}
		notify.Guard(s.Log, func() { step(time.Now()) })
		if status, over := s.session.Over(); over {
			return status
		}
		// A call or an event may bring the next look forward, but must never put it off.
		now := time.Now()
		if pause := s.session.NextTick(now); due.IsZero() || now.Add(pause).Before(due) {
			due = now.Add(pause)
			tick.Reset(pause)
		}
	}
}

// inLoop runs a step on the loop and waits for it, unless ctx ends before it begins.
func (s *Supervisor) inLoop(ctx context.Context, step func(now time.Time)) {
	done := make(chan struct{})
	select {
	case s.calls <- func(now time.Time) { defer close(done); step(now) }:
		<-done
	case <-ctx.Done():
	}
}

func (s *Supervisor) answer(ctx context.Context, o order.Order, peer int) (reply order.Reply) {
	notify.Guard(s.Log, func() {
		switch phone, paired := o.Phone, s.Settings.Telegram; {
		case o.Verb == order.Status:
		case phone.User != 0 && (phone.User != paired.Owner() || phone.Chat != paired.Chat):
			reply.Text = "This session takes no commands from this chat."
		case !phone.SentAt.IsZero() && phone.SentAt.Before(s.started.Truncate(time.Second)):
			reply.Text = "That was sent before this session began, so nothing was done."
		case o.Verb == order.Screen || o.Verb == order.Press:
			reply = s.answerKeypad(ctx, o, peer)
		default:
			s.inLoop(ctx, func(now time.Time) { reply.Done, reply.Text = s.session.Obey(now, o) })
		}
		s.inLoop(ctx, func(now time.Time) { reply.Session = s.session.Describe(now) })
		reply.Session.PID, reply.Session.Dir = os.Getpid(), s.Dir
	})
	return reply
}
