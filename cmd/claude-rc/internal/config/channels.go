package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"claude-rc/notify"
	"claude-rc/notify/desktop"
	"claude-rc/notify/discord"
	"claude-rc/notify/ntfy"
	"claude-rc/notify/pushover"
	"claude-rc/notify/slack"
	"claude-rc/notify/telegram"
	"claude-rc/notify/webhook"
)

// Remote returns the channels that reach a phone, which are those with a set-up.
func Remote() []notify.Name {
	return []notify.Name{telegram.Name, ntfy.Name, pushover.Name, slack.Name, discord.Name, webhook.Name}
}

// ParseChannel reads a channel's name or alias.
func ParseChannel(text string) (notify.Name, error) {
	switch name := notify.Name(strings.ToLower(text)); {
	case name == "push":
		return ntfy.Name, nil
	case name == "macos" || name == desktop.Name:
		return desktop.Name, nil
	case slices.Contains(Remote(), name):
		return name, nil
	default:
		return "", fmt.Errorf("%q is not a channel; choose from telegram, ntfy, pushover, slack, discord, webhook and desktop", notify.PlainName(text))
	}
}

func parseChannels(text string) ([]notify.Name, error) {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	names := []notify.Name{}
	switch {
	case len(words) == 0:
		return nil, errors.New("the list is empty; name a channel, or none")
	case slices.Contains(words, "none") && len(words) > 1:
		return nil, errors.New("none cannot be combined with a channel; leave one of them out")
	case words[0] == "none":
		return names, nil
	}
	for _, word := range words {
		name, err := ParseChannel(word)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// NotSetUpError says that a channel is wanted and lacks a setting.
type NotSetUpError struct {
	Channel notify.Name
	Missing string
}

func (e *NotSetUpError) Error() string {
	return fmt.Sprintf("%s is not set up: %s is missing; run `claude-rc setup %[1]s`, or set %[3]s", e.Channel, e.Missing, Variable(e.Missing))
}

// lacks returns the first key that a channel still needs, and whether it has any.
func (s *Settings) lacks(name notify.Name) (missing string, begun bool) {
	type need struct {
		key string
		met bool
	}
	needs := map[notify.Name][]need{
		telegram.Name: {{"token", s.Telegram.Token != ""}, {"chat_id", s.Telegram.Chat != 0}},
		pushover.Name: {{"token", s.Pushover.Token != ""}, {"user", s.Pushover.User != ""}},
		ntfy.Name:     {{"url", s.Ntfy.URL != nil}},
		slack.Name:    {{"url", s.Slack.URL != nil}},
		discord.Name:  {{"url", s.Discord.URL != nil}},
		webhook.Name:  {{"url", s.Webhook.URL != nil}},
	}[name]
	for _, n := range slices.Backward(needs) {
		if !n.met {
			missing = string(name) + "." + n.key
		}
		begun = begun || n.met
	}
	return missing, begun
}

// Chosen returns the channels to alert. One that is half set up is an error even
// if it was not named, since the user may be counting on it.
func (s *Settings) Chosen(getenv func(string) string) ([]notify.Name, error) {
	var chosen []notify.Name
	for _, name := range Remote() {
		missing, begun := s.lacks(name)
		if s.Notify == nil && !begun || s.Notify != nil && !slices.Contains(s.Notify, name) {
			continue
		}
		if missing != "" {
			return nil, &NotSetUpError{name, missing}
		}
		chosen = append(chosen, name)
	}

	named, none := slices.Contains(s.Notify, desktop.Name), s.Notify != nil && len(s.Notify) == 0
	switch {
	case s.NoDesktop || none:
	case named && !desktop.Reachable(getenv):
		return nil, errors.New("there is no desktop to alert, because DBUS_SESSION_BUS_ADDRESS is not set; take desktop off the --notify list")
	case named || desktop.Present(getenv):
		chosen = append(chosen, desktop.Name)
	}
	return chosen, nil
}

// Channel returns one of the [Remote] channels, which must be set up.
func (s *Settings) Channel(name notify.Name) notify.Channel {
	switch name {
	case telegram.Name:
		return telegram.NewClient(s.Telegram).Channel()
	case ntfy.Name:
		return ntfy.New(s.Ntfy.URL, s.Ntfy.Token)
	case pushover.Name:
		return pushover.New(s.Pushover.URL, s.Pushover.Token, s.Pushover.User)
	case slack.Name:
		return slack.New(s.Slack.URL)
	case discord.Name:
		return discord.New(s.Discord.URL)
	default:
		return webhook.New(s.Webhook.URL, s.Webhook.Token)
	}
}
