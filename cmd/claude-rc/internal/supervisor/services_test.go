package supervisor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"claude-rc/cmd/claude-rc/internal/config"
	"claude-rc/cmd/claude-rc/test/wording"
	"claude-rc/notify"
	"claude-rc/notify/order"
	"claude-rc/notify/remote"
)

// A chatLog writes down the replies to commands, and stands for two sessions that have stopped answering.
type chatLog struct{ strings.Builder }

func (*chatLog) MaxText() int { return 4096 }

func (c *chatLog) Send(_ context.Context, m remote.Message) error {
	fmt.Fprintf(c, "    %s\n", strings.ReplaceAll(m.Text, "\n", "\n    "))
	for _, row := range m.Buttons {
		fmt.Fprintf(c, "    [%s]\n", row[0].Label)
	}
	return nil
}

func (*chatLog) List(context.Context) []order.Session {
	return []order.Session{
		{Project: "api", State: "busy", Link: "up", SinceProgress: 4, Next: "keep watching", LastCure: "nudge at 02:14, which worked"},
		{Project: "app", State: "idle", Link: "up", SinceProgress: 600, Restarts: 1, Next: "keep watching"},
	}
}

func (*chatLog) Give(context.Context, order.Order) (order.Reply, error) {
	return order.Reply{}, errors.New("gone")
}

func TestPhoneWording(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		chat, dir := &chatLog{}, t.TempDir()
		server := remote.NewServer(remote.Config{
			Transport: chat, Sessions: chat, Claims: remote.NewClaims(dir), Pace: notify.NewPace(dir, notify.Channel{}), Log: slog.New(slog.DiscardHandler),
		})
		go server.Run(t.Context())
		for _, typed := range []string{"help", "status api", "status other", "pause", "pause api", "screen api"} {
			fmt.Fprintf(chat, "\n/%s\n", typed)
			name, argument, _ := strings.Cut(typed, " ")
			server.Command(t.Context(), remote.Request{Name: name, Argument: argument})
			synctest.Wait()
		}
		for _, press := range []struct {
			what string
			age  time.Duration
		}{{"An old button", time.Hour}, {"A button of a session that has gone", 0}, {"The same button again", 0}} {
			fmt.Fprintf(chat, "\n%s\n", press.what)
			server.Press(t.Context(), remote.Press{
				PostedAt: time.Now().Add(-press.age), Acknowledge: func(context.Context) {}, Withdraw: func(context.Context, bool) {},
			})
			synctest.Wait()
		}
		wording.Check(t, "The phone's own replies", chat.String())
	})
}

func TestFailingServicesWording(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refusing := notify.Channel{Name: "slack", Notifier: func(*notify.Envelope) notify.Notifier {
			return notify.NotifierFunc(func(context.Context, string, string) error { return notify.StatusError(404, "") })
		}}
		outbox := notify.NewOutbox(notify.OutboxConfig{LockDir: t.TempDir(), Channels: []notify.Channel{refusing}, Log: slog.New(slog.DiscardHandler)})
		defer outbox.Close()
		go outbox.Run(t.Context())
		outbox.Post(notify.Alert{Time: time.Now(), Kind: notify.Ended, Host: config.Host()})
		for range 2 { // the second finds the first in the history
			synctest.Wait()
			reportHeartbeat(outbox, "OK (not found), so the service has no such check")
		}

		alerts, err := outbox.List(notify.Query{Kinds: []notify.Kind{notify.Blocked}})
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		for _, a := range alerts {
			a.Title = strings.TrimSuffix(a.Title, config.Host()) + "desk"
			text.WriteString("A service refuses\n" + wording.Alert(a) + "\n")
		}
		wording.Check(t, "Alerts about channels", text.String())
	})
}
