package supervisor

import (
	"context"
	"os"
	"time"

	"claude-rc/cmd/claude-rc/internal/supervisor/control"
	"claude-rc/notify"
	"claude-rc/notify/order"
	"claude-rc/notify/telegram"
)

func (s *Supervisor) answer(ctx context.Context, r control.Request, peer int) (reply order.Reply) {
	notify.Guard(s.Log, func() {
		switch why := refusal(r.Order, s.Settings.Telegram, s.started); {
		case r.Verb == order.Status:
		case why != "":
			reply.Text = why
		case r.Verb == order.Screen || r.Verb == order.Press:
			reply = s.answerKeypad(ctx, r.Order, peer)
		default:
			s.inLoop(ctx, func(now time.Time) { reply.Done, reply.Text = s.session.Obey(now, r.Order) })
		}
		s.inLoop(ctx, func(now time.Time) { reply.Session = s.located(s.session.Describe(now)) })
	})
	return reply
}

// refusal says why an order is not obeyed by a session that has the given pairing and start.
func refusal(o order.Order, paired telegram.Config, started time.Time) string {
	switch o.Origin {
	case order.FromTerminal:
		return ""
	case order.FromTelegram:
		if phone := o.Phone; phone.User == 0 || phone.User != paired.Owner() || phone.Chat != paired.Chat {
			return "This session takes no commands from this chat."
		} else if !phone.SentAt.IsZero() && phone.SentAt.Before(started.Truncate(time.Second)) {
			return "That was sent before this session began, so nothing was done."
		}
		return ""
	}
	return "This claude-rc does not know where that came from, so nothing was done."
}

func (s *Supervisor) located(session order.Session) order.Session {
	session.PID, session.Dir = os.Getpid(), s.Dir
	return session
}

// publishIdentity hands the session's identity to keepSocket, so that the loop never waits for our folder.
func (s *Supervisor) publishIdentity() {
	select {
	case s.identities <- s.located(s.session.Identity()):
	default:
	}
}

// keepSocket makes the socket again if it is deleted, for as long as the loop publishes.
func (s *Supervisor) keepSocket(server *control.Server) {
	var failing bool
	for identity := range s.identities {
		err := server.Keep(identity)
		if err != nil && !failing {
			s.Log.Warn("status, restart and the phone's commands may not reach this tab", "error", err)
		}
		failing = err != nil
	}
}
