package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"claude-rc/cmd/claude-rc/internal/cli/report"
	"claude-rc/cmd/claude-rc/internal/cli/setup"
	"claude-rc/cmd/claude-rc/internal/config"
	"claude-rc/cmd/claude-rc/internal/supervisor"
	"claude-rc/notify"
	"claude-rc/notify/desktop"
)

func setupCommand() *cobra.Command {
	var names []string
	for _, name := range config.Remote() {
		names = append(names, string(name))
	}
	return &cobra.Command{
		Use: "setup CHANNEL", Short: "Set up " + strings.Join(names, ", "), ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one channel to set up: " + strings.Join(names, ", "))
			}
			name, err := config.ParseChannel(strings.TrimSpace(args[0]))
			if err != nil {
				return err
			} else if name == desktop.Name {
				return errors.New("the desktop needs no set-up; `claude-rc test` tries it")
			}
			// A bad value that set-up is about to replace must not stand in its way.
			a, err := load(cmd)
			bad, isValue := errors.AsType[*config.ValueError](err)
			if err != nil && (!isValue || !strings.HasPrefix(bad.Key, string(name)+".") || strings.HasSuffix(bad.Key, ".api_url")) {
				return err
			}
			return failed(a.setUp(cmd.Context(), name))
		},
	}
}

func (a *app) setUp(ctx context.Context, name notify.Name) error {
	if err := a.home.Make(); err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	s := &setup.Setup{Home: a.home, Settings: a.settings, Getenv: os.Getenv, Test: testAlert, In: os.Stdin, Out: os.Stdout}
	return s.Run(ctx, name)
}

func testAlert() notify.Alert {
	return notify.Alert{
		Time: time.Now(), Kind: notify.Test, Incident: notify.NewID(), Project: "claude-rc", Host: host(), Reason: "test",
		Title: "Test from claude-rc on " + host(), Body: "Alerts reach you here.",
	}
}

func testCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "test", Short: "Send a test alert, and show each channel's result", Args: cobra.NoArgs, RunE: runTest}
	addSettings(cmd, "notify", "no_desktop")
	return cmd
}

func runTest(cmd *cobra.Command, _ []string) error {
	a, err := load(cmd)
	if err != nil {
		return err
	}
	names, err := a.settings.Chosen(os.Getenv)
	if err != nil {
		return err
	} else if len(names) == 0 {
		return errors.New("there is no channel to test; run `claude-rc setup telegram` or `claude-rc setup ntfy`")
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, notify.SendTimeout+2*time.Second)
	defer cancel()

	outbox := a.openOutbox(names)
	defer outbox.Close()
	delivery := &supervisor.Services{Log: a.log, Work: []func(context.Context){outbox.Run}}
	delivery.Start(cmd.Context())
	defer delivery.Stop()

	sent := 0
	for _, d := range outbox.Try(ctx, testAlert()) {
		tint := report.Red
		if d.State == notify.Sent {
			tint, sent = report.Green, sent+1
		}
		fmt.Println(style().Paint(tint, report.Delivery(d)))
	}
	if sent < len(names) {
		return exit{status: statusFailed}
	}
	return nil
}

// desktopVerb is the command by which we run ourselves to show one desktop alert.
const desktopVerb = "__desktop"

func desktopCommand() *cobra.Command {
	return &cobra.Command{Use: desktopVerb, Hidden: true, RunE: func(*cobra.Command, []string) error {
		return failed(desktop.Show(os.Stdin))
	}}
}
