package telegram

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"claude-rc/notify"
	"claude-rc/notify/order"
)

// Name is the channel's name.
const Name notify.Name = "telegram"

// Channel returns the channel that sends alerts to the paired chat, each incident
// as a chain of replies.
func (c *Client) Channel() notify.Channel {
	bot, _, _ := strings.Cut(c.Token, ":") // a renewed token is still the same bot
	return notify.Channel{
		Name:        Name,
		Destination: fmt.Sprint(c.Config.API.Host, " ", bot, " ", c.Config.Chat, " ", c.Config.Thread),
		Notifier: func(e *notify.Envelope) notify.Notifier {
			return notify.NotifierFunc(func(ctx context.Context, subject, message string) error {
				return c.send(ctx, e, subject+"\n"+message)
			})
		},
	}
}

func (c *Client) send(ctx context.Context, e *notify.Envelope, text string) error {
	id, err := c.Say(ctx, Message{
		Text: text, Silent: e.Urgency() == notify.Silent, ReplyTo: messageID(e.Thread), Buttons: c.buttons(e.Alert),
	})
	if err != nil {
		return err
	}
	e.Receipt = strconv.FormatInt(id, 10)
	for _, earlier := range e.Supersedes {
		if earlier.MayHaveActions() {
			c.RemoveButtons(ctx, messageID(earlier.Receipt))
		}
	}
	return nil
}

func messageID(receipt string) int64 {
	id, _ := strconv.ParseInt(receipt, 10, 64)
	return id
}

// buttons draws an alert's actions, and below them the link to its session.
func (c *Client) buttons(a notify.Alert) [][]Button {
	actions := a.Offered()
	if len(actions) == 0 {
		return nil
	}
	var rows [][]Button
	if a.Tab != "" && c.Config.Owner() != 0 {
		for i, action := range actions {
			if i == 0 || action.Verb == order.Open { // its label holds a session's name
				rows = append(rows, nil)
			}
			rows[len(rows)-1] = append(rows[len(rows)-1], OrderButton(action.Label, a.Order(action)))
		}
	}
	if a.URL != "" {
		rows = append(rows, []Button{{Text: "Open session", Url: a.URL}})
	}
	return rows
}
