package alerts

import (
	"cmp"
	"fmt"
	"strings"

	"claude-rc/notify"
	"claude-rc/watch"
)

var headlines = map[notify.Kind]string{
	notify.Stalled: "stalled",
	notify.Cleared: "is fine again",
	notify.Killed:  "was killed",
	notify.Resumed: "is back",
	notify.Crashed: "crashed",
	notify.Blocked: "needs you",
	notify.GaveUp:  "is left to you",
	notify.Ended:   "ended",
	notify.Command: "got a command",
}

// sentences joins the parts that are not empty.
func sentences(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// symptom names a tool, but never its input: commands and conversation text stay out of alerts.
func symptom(s Scene, v watch.Verdict) string {
	span, tool := notify.Span(v.For), when(s.Conversation.Tool != "", " ("+notify.PlainName(s.Conversation.Tool)+")")
	switch v.Cause {
	case watch.CauseWaiting:
		what := map[string]string{"permission prompt": "a permission prompt", "input needed": "an answer", "dialog open": "a dialog"}
		return fmt.Sprintf("Waiting %s for %s%s.", span, cmp.Or(what[s.Status.WaitingFor], "input"), tool)
	case watch.CauseBusy:
		return fmt.Sprintf("Busy for %s with no progress%s.", span, tool)
	case watch.CauseFrozen:
		return fmt.Sprintf("Frozen for %s: %s.", span, cmp.Or(when(s.Stopped, "the process is stopped"), "it draws nothing"))
	case watch.CauseNoStart:
		return fmt.Sprintf("The restarted Claude Code has shown no life for %s.", span)
	case watch.CauseLink:
		return fmt.Sprintf("The Remote Control link has been down for %s.", span)
	default:
		return "The last turn ended on an API error."
	}
}

func stalled(s Scene, v watch.Verdict) string {
	next := "Restarting in " + notify.Span(v.Due.Sub(s.Now)) + "."
	switch {
	case v.Active:
		next = "Its work is still using the processor, so there is no restart while it does."
	case v.Due.IsZero():
		next = "There will be no automatic restart."
	case v.Action == watch.Restart:
		next = "Restarting now."
	}
	return sentences(symptom(s, v), when(v.Work && !v.Active, "Work is still in flight."), next)
}

func gaveUp(s Scene, v watch.Verdict) string {
	if v.Cause == watch.CauseWaiting {
		return sentences(symptom(s, v), "Restarts have brought no answer, so the prompt now waits for you.")
	}
	return sentences(symptom(s, v), "Restarts have not helped, so it is left running. Look at it, or restart it yourself.")
}

func (n *Narrator) blocked(s Scene, v watch.Verdict) string {
	const unwatched = "Stalls cannot be seen, so nothing will be restarted."
	switch v.Cause {
	case watch.CauseNoStatus:
		return sentences("Claude Code has written no status for "+notify.Span(v.For)+".",
			cmp.Or(when(n.StatusOff != "", n.StatusOff+" turns it off: unset that and start again."),
				"It is probably at the folder-trust or login dialog: answer that at the keyboard."), unwatched)
	case watch.CauseUnreadable:
		return sentences("Claude Code's status or transcript cannot be read, perhaps after an update.", unwatched, "Run `claude-rc doctor`.")
	case watch.CauseMenu:
		return "A menu or an offer has been open for " + notify.Span(v.For) + ". Close it at the keyboard, or through /screen."
	case watch.CauseLogin:
		return "The login has expired. Run `claude auth login` on that machine."
	case watch.CauseBilling:
		return "The API refused on billing grounds. Check the plan or the credit, then send a message."
	case watch.CauseLimit:
		if v.Due.IsZero() {
			return "A usage limit was reached. Send a message once it has reset."
		}
		return "A usage limit was reached. Restarting when it resets, on " + v.Due.Local().Format("Mon at 15:04") + "."
	case watch.CauseOverload:
		return "The API is overloaded or failing. Send a message to try again."
	case watch.CauseLink:
		return n.deadLink(s, v)
	default:
		return sentences(symptom(s, v), "The network may be down. Send a message to try again.")
	}
}

func (n *Narrator) deadLink(s Scene, v watch.Verdict) string {
	switch {
	case s.Link == watch.LinkPending:
		return sentences("The Remote Control link is not up "+notify.Span(v.For)+" after the start.",
			cmp.Or(when(len(n.LinkOff) > 0, "It is turned off by "+strings.Join(n.LinkOff, ", ")+": unset that and start again."),
				"Check the network and the login; `claude-rc doctor` helps."))
	case v.Drop == watch.DropLogin:
		return sentences(symptom(s, v), "It needs a new login: run /login at the keyboard.")
	case v.Drop == watch.DropGaveUp:
		return sentences(symptom(s, v), "Claude has stopped reconnecting. It needs a restart, once it is idle and the network is up.")
	case v.Drop == watch.DropUnknown:
		return sentences(symptom(s, v), "The reason is not one that claude-rc knows, so a restart is left to you.")
	default:
		return sentences(symptom(s, v), "Claude may still reconnect by itself.")
	}
}
