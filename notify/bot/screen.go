package bot

import (
	"context"
	"regexp"
	"strings"

	"claude-rc/notify"
	"claude-rc/notify/order"
	"claude-rc/notify/telegram"
)

var keypad = [][]string{{"Esc", "Enter", "Up", "Down", "Tab"}, {"1", "2", "3", "4"}}

// showScreen offers keys only under a screen that has arrived whole.
func (b *Bot) showScreen(ctx context.Context, reply order.Reply) {
	var buttons [][]telegram.Button
	for _, labels := range keypad {
		var row []telegram.Button
		for _, label := range labels {
			row = append(row, telegram.OrderButton(label, order.Order{
				Verb: order.Press, Tab: reply.Session.Tab, Run: reply.Session.Run, Ticket: reply.Ticket, Key: strings.ToLower(label),
			}))
		}
		buttons = append(buttons, row)
	}

	parts := pages(narrow(reply.Screen))
	if len(parts) == 0 {
		parts = []string{"(The screen is empty.)"}
	}
	for i, part := range parts {
		message := telegram.Message{Text: part, Monospace: true, Silent: true}
		if i == len(parts)-1 {
			message.Buttons = buttons
		}
		if !b.reply(ctx, message) {
			return
		}
	}
}

var (
	longRule = regexp.MustCompile(`([─━═╌]{24})[─━═╌]+`)
	longGap  = regexp.MustCompile(` {12,}`)
)

// narrow takes out what only fills a wide terminal: long rules, long gaps, and runs of empty lines.
func narrow(screen string) []string {
	var lines []string
	for line := range strings.SplitSeq(screen, "\n") {
		line = longGap.ReplaceAllString(longRule.ReplaceAllString(notify.Plain(line), "$1"), "    ")
		if line != "" || len(lines) > 0 && lines[len(lines)-1] != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
