package setup

import (
	"context"
	"crypto/rand"
	"net/url"
	"path"
	"strings"

	"claude-rc/cmd/claude-rc/internal/config"
)

const publicNtfy = "ntfy.sh"

func (s *Setup) chooseTopic(context.Context) error {
	random := "claude-rc-" + strings.ToLower(rand.Text())
	topic := &url.URL{Scheme: "https", Host: publicNtfy, Path: "/" + random}
	if known := s.Settings.Ntfy.URL; known != nil {
		topic = new(*known)
		topic.Path = path.Join(path.Dir(known.Path), random)
	}
	offered := topic.Host
	err := s.askUntilAccepted(s.askShown, "Your own ntfy server or topic, or Enter for "+offered, func(answer string) error {
		if answer == "" {
			return s.take("ntfy.url", topic.String())
		}
		own, err := config.ParseURL(answer)
		if err != nil {
			return err
		} else if strings.Trim(own.Path, "/") == "" {
			own.Path = "/" + random
		}
		return s.take("ntfy.url", own.String())
	})
	if err != nil {
		return err
	}

	topic = s.Settings.Ntfy.URL
	if topic.Host != publicNtfy {
		err = s.askAll(config.Question{Key: "ntfy.token", Prompt: "Access token, or Enter for none", Optional: true})
	} else if offered != publicNtfy {
		err = s.take("ntfy.token", "") // it is another server's
	}
	if err != nil {
		return err
	}
	s.explainSubscribing(topic)
	return s.awaitEnter("Press Enter once you have subscribed, and a test is sent")
}

func (s *Setup) explainSubscribing(topic *url.URL) {
	// Only a link with this scheme opens the app, and only on Android.
	app := url.URL{Scheme: "ntfy", Host: topic.Host, Path: topic.Path}
	if topic.Scheme == "http" {
		app.RawQuery = "secure=false"
	}
	server := url.URL{Scheme: topic.Scheme, Host: topic.Host, Path: strings.TrimSuffix(path.Dir(topic.Path), "/")}

	s.say("Subscribe to the topic. Anyone who knows its name can read it. On Android, scan this:")
	s.showLink(app.String())
	s.say("On an iPhone, tap + in the app and enter:\n\n  topic   %s\n  server  %s\n", path.Base(topic.Path), &server)
	if topic.Host != publicNtfy {
		s.say("Your own server reaches an iPhone promptly only with this line in its server.yml:\n\n  upstream-base-url: \"https://%s\"\n", publicNtfy)
	}
}
