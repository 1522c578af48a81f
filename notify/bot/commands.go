package bot

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/PaulSonOfLars/gotgbot/v2"

	"claude-rc/notify"
	"claude-rc/notify/order"
	"claude-rc/notify/telegram"
)

var menu = []gotgbot.BotCommand{
	{Command: "status", Description: "What each session is doing"},
	{Command: "history", Description: "The latest alerts"},
	{Command: "restart", Description: "Restart a session and resume its conversation"},
	{Command: "pause", Description: "Turn automatic restarts off"},
	{Command: "resume", Description: "Turn automatic restarts on"},
	{Command: "screen", Description: "See the terminal and press a key (needs --remote-keys)"},
	{Command: "help", Description: "List the commands"},
}

func (b *Bot) publishMenu(ctx context.Context) {
	err := b.Client.InChat(func(chat int64) error {
		_, err := b.Client.SetMyCommandsWithContext(ctx, menu, &gotgbot.SetMyCommandsOpts{Scope: gotgbot.BotCommandScopeChat{ChatId: chat}})
		return err
	})
	if err != nil {
		b.Log.Warn("cannot set Telegram's command menu", "error", err)
	}
}

func (b *Bot) command(ctx context.Context, name, argument string, sentAt time.Time) {
	switch verb := order.Verb(name); verb {
	case order.Status:
		b.status(ctx, argument)
	case "history":
		b.history(ctx, argument)
	case order.Restart, order.Pause, order.Resume, order.Screen:
		b.choose(ctx, verb, argument, sentAt)
	default:
		b.help(ctx)
	}
}

func (b *Bot) help(ctx context.Context) {
	var text strings.Builder
	for _, c := range menu {
		fmt.Fprintf(&text, "/%s: %s\n", c.Command, c.Description)
	}
	b.reply(ctx, telegram.Message{Text: text.String() + "A project's name after a command picks its session. Nothing you write here reaches Claude."})
}

// find returns the sessions that a name picks, and tells the user if there are none.
func (b *Bot) find(ctx context.Context, name string) []order.Session {
	sessions := order.Matching(b.Sessions.List(ctx), name)
	if len(sessions) == 0 {
		b.reply(ctx, telegram.Message{Text: "No such session is running. /status lists them all."})
	}
	return sessions
}

func (b *Bot) status(ctx context.Context, name string) {
	var lines []string
	for _, s := range b.find(ctx, name) {
		lines = append(lines, fmt.Sprintf("%s: %s", s.Project, s.Doing()),
			fmt.Sprintf("Progress %s ago. Link: %s. Restarts: %d.", notify.Span(time.Duration(s.SinceProgress)*time.Second), s.Link, s.Restarts),
			strings.TrimSpace("Next: "+s.Next+". "+s.URL), "")
	}
	for _, page := range pages(lines) {
		b.reply(ctx, telegram.Message{Text: page})
	}
}

func (b *Bot) history(ctx context.Context, project string) {
	const shown = 12
	alerts, err := b.History(notify.Query{Project: project, Limit: shown})
	lines := []string{"No alerts yet."}
	if err != nil {
		lines = []string{"Cannot read the history: " + err.Error()}
	} else if len(alerts) > 0 {
		lines = nil
	}
	for _, a := range alerts {
		lines = append(lines, a.Time.Format("Jan 2 15:04  ")+a.Title)
	}
	b.reply(ctx, telegram.Message{Text: strings.Join(lines, "\n")})
}

// choose gives an order to the one session that is meant, or asks which.
func (b *Bot) choose(ctx context.Context, verb order.Verb, name string, sentAt time.Time) {
	sessions := b.find(ctx, name)
	var buttons [][]telegram.Button
	for _, s := range sessions {
		o := order.Order{Verb: verb, Tab: s.Tab, Run: s.Run, Phone: order.Phone{SentAt: sentAt}}
		if len(sessions) == 1 {
			b.give(ctx, o, 0)
			return
		}
		label := s.Project + ", " + string(s.State)
		if len(order.Matching(sessions, s.Project)) > 1 {
			label += fmt.Sprintf(" (pid %d)", s.PID)
		}
		buttons = append(buttons, []telegram.Button{telegram.OrderButton(label, o)})
	}
	if len(buttons) > 0 {
		b.reply(ctx, telegram.Message{Text: fmt.Sprintf("/%s: which session?", verb), Buttons: buttons})
	}
}

func (b *Bot) pressed(ctx context.Context, o order.Order, message int64) {
	// After Wait, the user may still want to restart, or to wait again.
	if done := b.give(ctx, o, message); !done || o.Verb != order.Wait {
		b.Client.RemoveButtons(ctx, message)
	}
}

// give passes an order on, shows the result, and reports whether it was carried out.
func (b *Bot) give(ctx context.Context, o order.Order, replyTo int64) bool {
	if slices.Contains([]order.Verb{order.Screen, order.Press}, o.Verb) && b.Client.Chat() < 0 {
		b.reply(ctx, telegram.Message{Text: "The screen and its keys are for a private chat only.", ReplyTo: replyTo})
		return false
	}
	o.Origin, o.Phone.Chat, o.Phone.User = order.FromTelegram, b.Client.Config.Chat, b.Client.Config.Owner()
	reply, err := b.Sessions.Give(ctx, o)
	if err != nil {
		b.reply(ctx, telegram.Message{Text: "That session has ended, or does not answer.", ReplyTo: replyTo})
		return false
	}
	b.reply(ctx, telegram.Message{Text: reply.Session.Project + ": " + reply.Text, ReplyTo: replyTo, Silent: true})
	if reply.Ticket != "" {
		b.showScreen(ctx, reply)
	}
	return reply.Done
}

// reply waits out one rate limit. Unlike an alert, an answer is not worth queueing.
func (b *Bot) reply(ctx context.Context, m telegram.Message) bool {
	_, err := b.Client.Say(ctx, m)
	if err != nil {
		if pause := notify.Describe(err).RetryAfter; pause > 0 && sleep(ctx, pause) {
			_, err = b.Client.Say(ctx, m)
		}
	}
	if err != nil {
		b.Log.Warn("cannot answer in Telegram", "error", err)
	}
	return err == nil
}

// pages joins lines into as few messages as will hold them.
func pages(lines []string) []string {
	var all []string
	for _, line := range lines {
		if last := len(all) - 1; last >= 0 && notify.Length(all[last]+line) < telegram.MaxText {
			all[last] += "\n" + line
		} else if line != "" {
			all = append(all, line)
		}
	}
	for i, page := range all {
		all[i] = strings.TrimRight(page, "\n")
	}
	return all
}
