package supervisor

import (
	"context"
	"fmt"
	"time"

	"claude-rc/cmd/claude-rc/internal/supervisor/alerts"
	"claude-rc/cmd/claude-rc/internal/supervisor/approval"
	"claude-rc/notify/order"
	"claude-rc/watch"
)

// offer returns what the alert about a standing prompt can offer.
func (s *Supervisor) offer(o watch.Observation) alerts.Offer {
	run, _ := s.session.Seen()
	request, tool := s.prompts.Offer(run, o)
	return alerts.Offer{Request: request, Tool: tool, Screen: request == nil && s.Settings.RemoteKeys}
}

// answerHook holds a hook's request until it is decided, or its prompt or the hook has ended.
func (s *Supervisor) answerHook(ctx context.Context, input []byte, peer int) order.Reply {
	decided := s.takeRequest(ctx, input, peer)
	if decided == nil {
		return order.Reply{}
	}
	check := time.NewTicker(time.Second)
	defer check.Stop()
	for {
		select {
		case decision, made := <-decided:
			return order.Reply{Done: made, Text: string(decision)}
		case <-check.C:
			s.inLoop(ctx, func(time.Time) { s.prompts.Observe(s.session.Seen()) })
		case <-ctx.Done():
			s.inLoop(context.WithoutCancel(ctx), func(time.Time) { s.prompts.Abandon(decided) })
			return order.Reply{}
		}
	}
}

// takeRequest returns nil if the hook is not to wait.
func (s *Supervisor) takeRequest(ctx context.Context, input []byte, peer int) (decided <-chan approval.Decision) {
	arrived := time.Now()
	request, err := approval.Parse(input)
	s.inLoop(ctx, func(now time.Time) {
		s.session.Tick(now)
		switch run, o := s.session.Seen(); {
		case !s.Settings.RemoteApprove || !approval.IsHook(peer, o.Status.PID):
			s.Log.Warn("refused a request that is not from the hook of this session's Claude", "peer", peer)
		case err != nil:
			s.Log.Info("a prompt cannot be answered from an alert", "reason", err)
			s.prompts.AddUnanswerable(arrived, run)
		default:
			s.Log.Info("a prompt can be answered from an alert", "hook", peer)
			decided = s.prompts.Add(arrived, run, request)
		}
	})
	return decided
}

// answerPrompt carries out the press of a button that answers a prompt.
func (s *Supervisor) answerPrompt(ctx context.Context, press order.Order, peer int) (reply order.Reply) {
	refusal := s.peerRefusal(press, peer)
	if !s.Settings.RemoteApprove {
		refusal = "Answers from the phone are off. Start this session with --remote-approve to allow them."
	}
	if refusal != "" {
		s.Log.Warn("refused an answer", "peer", peer, "reason", refusal)
		return order.Reply{Text: refusal}
	}
	s.inLoop(ctx, func(now time.Time) {
		s.session.Tick(now)
		run, o := s.session.Seen()
		if reply = s.prompts.Answer(run, o, press); reply.Done && reply.Offer == nil {
			s.session.Record(now, press, reply.Text+pressedBy(press))
		}
	})
	return reply
}

func pressedBy(press order.Order) string {
	if press.Phone.User == 0 {
		return ""
	}
	return fmt.Sprintf(" Pressed by user %d.", press.Phone.User)
}
