package supervisor

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"claude-rc/cmd/claude-rc/internal/supervisor/resume"
	"claude-rc/cmd/claude-rc/internal/supervisor/sensor"
	"claude-rc/launcher"
	"claude-rc/watch"
)

// tab is the real [session.Tab].
type tab struct {
	*launcher.Launcher
	sensor *sensor.Sensor
	args   atomic.Pointer[launcher.Args]
	log    *slog.Logger
	run    int
	prompt string // the user's own resume prompt
}

func (s *Supervisor) newTab(ctx context.Context) *tab {
	t := &tab{Launcher: s.launcher, sensor: sensor.New(s.Claude, s.Settings.Rules), log: s.Log, prompt: s.Settings.ResumePrompt}
	t.sensor.Screen = func() string { return t.Snapshot(t.run) }
	known := launcher.KnownOptions()
	t.args.Store(new(launcher.ParseArgs(s.Args, known)))
	if t.args.Load().Unsure() {
		// Only a restart needs the answer, so the start does not wait for it.
		go func() {
			help, _ := s.Claude.Ask(ctx, "--help")
			t.args.Store(new(launcher.ParseArgs(s.Args, known.WithHelp(help))))
		}()
	}
	return t
}

func (t *tab) Setting() resume.Setting { return resume.Setting{Args: *t.args.Load(), Prompt: t.prompt} }

func (t *tab) Start(now time.Time, plan resume.Plan) (int, error) {
	args, prompt := plan.Command(t.Setting())
	run, err := t.Launcher.Start(args)
	if err == nil {
		t.run = run
		t.sensor.Begin(now, prompt)
		t.log.Info("started", "run", run) // without the arguments, which can hold secrets
	}
	return run, err
}

func (t *tab) Observe(now time.Time, last watch.Verdict) watch.Observation {
	relay := t.Relay()
	o := t.sensor.Observe(now, relay.Tree, last)
	o.Terminal = watch.Terminal{Relayed: true, Cooked: relay.Cooked, Output: relay.Output, LastKey: relay.LastKey, LastLocalKey: relay.LastLocalKey}
	return o
}
