package setup

import (
	"slices"
	"testing"

	"claude-rc/cmd/claude-rc/internal/config"
)

func TestEveryRemoteChannelHasOneSetUp(t *testing.T) {
	for _, c := range new(config.Settings).Channels() {
		if asks, guided := len(c.Questions) > 0, dialogs[c.Name] != nil; !c.Local && (asks == guided || c.Intro == "") {
			t.Errorf("%s needs an intro, and either questions or a dialog", c.Name)
		}
		for _, q := range c.Questions {
			if !slices.ContainsFunc(config.All(), func(s config.Setting) bool { return s.Key == q.Key }) {
				t.Errorf("%s asks for %s, which is no setting", c.Name, q.Key)
			}
		}
	}
}
