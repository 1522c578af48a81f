//go:build real && linux

package night

import (
	"slices"
	"strings"
	"time"

	"claude-rc/cmd/claude-rc/test/rig"
	"claude-rc/launcher/proctree"
	"claude-rc/notify"
	"claude-rc/notify/telegram/telegramtest"
	"claude-rc/watch"
)

// A phone is all that the user has at night. They approve what they are asked, and do nothing else.
type phone struct {
	*rig.Tab
	unreachable proctree.Process // The Claude app's approvals do not reach this Claude.

	tapped   []string    // the data of each button that has been used
	approved watch.Stamp // the prompt that was last approved in the app
}

const allow = "Allow once"

// tapApprovals allows what Telegram asks.
func (p *phone) tapApprovals() {
	for _, m := range p.Telegram.Messages() {
		for _, button := range m.Buttons {
			if button.Text == allow && !slices.Contains(p.tapped, button.Data) {
				p.tapped = append(p.tapped, button.Data)
				p.Telegram.Press(telegramtest.Owner, m, allow)
			}
		}
	}
}

// approveInApp answers a prompt as the Claude app would. With no login there is no link, so a key stands for it.
func (p *phone) approveInApp(claude proctree.Process, status watch.Status) {
	standing := status.State == watch.Waiting && time.Since(time.UnixMilli(status.ChangedAt)) > time.Second
	if standing && p.unreachable.PID != 0 && claude.PID != p.unreachable.PID && status.Stamp() != p.approved {
		p.approved = status.Stamp()
		p.Type("1")
	}
}

func isKind(m telegramtest.Message, kind notify.Kind) bool {
	return strings.HasPrefix(m.Text, projectName+" "+kind.Headline())
}

// sounds returns the titles of the messages that made a sound, apart from the end of the task and the missing link.
func (p *phone) sounds() (titles []string) {
	for _, m := range p.Telegram.Messages() {
		title, body, _ := strings.Cut(m.Text, "\n")
		aboutLink := isKind(m, notify.Blocked) && strings.Contains(body, "Remote Control")
		if !m.Silent && !aboutLink && !isKind(m, notify.Finished) {
			titles = append(titles, title)
		}
	}
	return titles
}
