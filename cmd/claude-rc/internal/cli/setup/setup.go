// Package setup asks for what a channel needs, sends a test through it, and saves it.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"claude-rc/cmd/claude-rc/internal/config"
	"claude-rc/notify"
	"claude-rc/notify/bot"
	"claude-rc/notify/discord"
	"claude-rc/notify/ntfy"
	"claude-rc/notify/pushover"
	"claude-rc/notify/slack"
	"claude-rc/notify/telegram"
)

// Setup is the set-up of one channel.
type Setup struct {
	Home     config.Home
	Settings *config.Settings // takes the new values
	Getenv   func(string) string
	Test     func() notify.Alert
	In       *os.File
	Out      io.Writer

	*dialog
	values []config.Value
}

// Run sets up one of the [config.Remote] channels. Nothing is saved unless the test arrives.
func (s *Setup) Run(ctx context.Context, name notify.Name) error {
	s.dialog = newDialog(s.In, s.Out, ctx.Done())
	if err := s.gather(ctx, name); err != nil {
		return err
	}
	if err := s.Settings.Channel(name).Send(ctx, &notify.Envelope{Alert: s.Test()}); err != nil {
		return fmt.Errorf("cannot send the test to %s: %w; nothing was saved", name, err)
	}
	if err := config.Save(s.Home, s.values...); err != nil {
		return err
	}
	if paired := s.Settings.Telegram; name == telegram.Name {
		if err := bot.NewSeat(s.Home.Run(), paired.Token).Announce(paired.Chat, paired.User); err != nil {
			s.say("End every running claude-rc, which may still obey the earlier chat: %v.", err)
		}
	}
	s.say("A test alert was sent, and %s is saved in %s.", name, s.Home.Config())
	for _, v := range s.values {
		if given := s.Getenv(config.Variable(v.Key)); given != "" && given != v.Text {
			s.say("%s is set, and wins over the saved value. Unset it.", config.Variable(v.Key))
		}
	}
	if s.Settings.Notify != nil && !slices.Contains(s.Settings.Notify, name) {
		s.say("Your notify setting leaves %s out. Add it there.", name)
	}
	s.say("A claude-rc that is already running keeps its old settings.")
	return nil
}

func (s *Setup) gather(ctx context.Context, name notify.Name) error {
	switch name {
	case telegram.Name:
		return s.pairTelegram(ctx)
	case ntfy.Name:
		return s.chooseTopic()
	case pushover.Name:
		s.say("Your user key is at https://pushover.net, where you can also create an application.")
		return s.askAll(question{"pushover.user", "User key", false}, question{"pushover.token", "Application token", false})
	case slack.Name:
		s.say("Create an app at https://api.slack.com/apps, and add an incoming webhook to it.")
		return s.askAll(question{"slack.url", "Webhook URL", false})
	case discord.Name:
		s.say("In the Discord channel's settings, open Integrations and create a webhook.")
		return s.askAll(question{"discord.url", "Webhook URL", false})
	default:
		return s.askAll(question{"webhook.url", "URL to post JSON to", false}, question{"webhook.token", "Bearer token, or Enter for none", true})
	}
}

type question struct {
	key, prompt string
	optional    bool
}

func (s *Setup) askAll(questions ...question) error {
	for _, q := range questions {
		err := s.insist(q.prompt, func(answer string) error {
			if answer == "" && !q.optional {
				return errors.New("it is empty")
			}
			return s.take(q.key, answer)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// insist asks a person again until an answer is accepted. A pipe gets one try.
func (s *Setup) insist(prompt string, accept func(answer string) error) error {
	for {
		answer, err := s.ask(prompt + " (hidden): ")
		if err != nil {
			return err
		}
		if err = accept(answer); err == nil {
			return nil
		} else if s.interrupted() {
			return errCancelled
		} else if s.line == nil {
			return fmt.Errorf("cannot use that answer: %w", err)
		}
		s.say("That will not do: %v.", err)
	}
}

func (s *Setup) take(key, text string) error {
	err := s.Settings.Set(key, text)
	if err == nil {
		s.values = append(s.values, config.Value{Key: key, Text: text})
	}
	return err
}
