package setup

import (
	"crypto/rand"
	"net/url"
	"path"
	"strings"

	"claude-rc/cmd/claude-rc/internal/config"
)

const publicNtfy = "ntfy.sh"

func (s *Setup) chooseTopic() error {
	random := "claude-rc-" + strings.ToLower(rand.Text())
	topic := &url.URL{Scheme: "https", Host: publicNtfy, Path: "/" + random}
	if known := s.Settings.Ntfy.URL; known != nil {
		topic = new(*known)
		topic.Path = path.Join(path.Dir(known.Path), random)
	}
	offered := topic.Host
	err := s.insist("Your own ntfy server or topic, or Enter for "+offered, func(answer string) error {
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

	topic = new(*s.Settings.Ntfy.URL)
	if topic.Host != publicNtfy {
		err = s.askAll(question{"ntfy.token", "Access token, or Enter for none", true})
	} else if offered != publicNtfy {
		err = s.take("ntfy.token", "") // it is another server's
	}
	if err != nil {
		return err
	}
	topic.User = nil
	s.say("Subscribe to this topic in the ntfy app. Anyone who knows its name can read it.")
	s.showLink(topic.String())
	return nil
}
