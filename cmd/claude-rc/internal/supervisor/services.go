package supervisor

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"claude-rc/cmd/claude-rc/internal/config"
	"claude-rc/cmd/claude-rc/internal/supervisor/control"
	"claude-rc/launcher"
	"claude-rc/notify"
	"claude-rc/notify/bot"
	"claude-rc/notify/heartbeat"
)

// Services is work that goes on beside the supervision, and can be stopped and started again.
type Services struct {
	Log  *slog.Logger
	Work []func(context.Context)
	// Alive, if set before Start, must return true for the heartbeat to be sent.
	Alive func() bool

	mu      sync.Mutex
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// Start starts all the work.
func (s *Services) Start(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, s.cancel = context.WithCancel(ctx)
	for _, work := range s.Work {
		s.running.Go(func() { notify.Guard(s.Log, func() { work(ctx) }) })
	}
}

// Stop ends it and waits.
func (s *Services) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cancel != nil {
		s.cancel()
	}
	s.running.Wait()
}

// NewServices returns what runs beside any supervision: delivery, the heartbeat, and keeping awake.
func NewServices(settings *config.Settings, outbox *notify.Outbox, env []string, log *slog.Logger) *Services {
	s := &Services{Log: log, Work: []func(context.Context){outbox.Run}}
	if beat := settings.Heartbeat; beat.URL != nil {
		s.Work = append(s.Work, func(ctx context.Context) { heartbeat.RunWhile(ctx, beat.URL, beat.Interval, s.Alive, log) })
	}
	if settings.KeepAwake {
		s.Work = append(s.Work, func(ctx context.Context) {
			if err := launcher.KeepAwake(ctx, env); err != nil {
				log.Warn("the machine may sleep", "error", err)
			}
		})
	}
	return s
}

func (s *Supervisor) newBot() *bot.Bot {
	return &bot.Bot{
		Client: s.Telegram, Seat: s.seat, Sessions: control.Dir(s.Home.Run()), History: s.Outbox.List, Since: s.started, Log: s.Log,
		Conflict: func(cause string) {
			s.Narrator.Aside(time.Now(), "Telegram commands are not getting through",
				"Another program or machine is using this bot ("+cause+"). Give each machine a bot of its own. Alerts go on.")
		},
	}
}
