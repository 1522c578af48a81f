package notify

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"claude-rc/notify/order"
)

// Incident is the alerts about one spell of trouble, oldest first.
type Incident []Alert

// Incidents groups alerts, in the order in which each incident began.
func Incidents(alerts []Alert) []Incident {
	var incidents []Incident
	place := map[string]int{}
	for _, a := range alerts {
		i, known := place[a.Incident]
		if !known || a.Incident == "" {
			i, place[a.Incident] = len(incidents), len(incidents)
			incidents = append(incidents, nil)
		}
		incidents[i] = append(incidents[i], a)
	}
	return incidents
}

// Recovery returns the time from the first sign of trouble to the conversation's
// return, for an incident that has both. Only the next incident shows whether that
// return led back to the same prompt; [Listing.Relapsed] tells.
func (in Incident) Recovery() (time.Duration, bool) {
	end := slices.IndexFunc(in, func(a Alert) bool { return a.Kind == Resumed })
	if end < 1 {
		return 0, false
	}
	return in[end].Time.Sub(in[0].Time), true
}

// Opening returns the alert that the incident is about: its first, leaving aside the user's commands.
func (in Incident) Opening() Alert {
	return in[max(0, slices.IndexFunc(in, func(a Alert) bool { return a.Kind != Command }))]
}

// Closing returns the alert that ended the incident, if one has.
func (in Incident) Closing() (Alert, bool) {
	return in.find(func(a Alert) bool { return a.Kind.Closes() })
}

// IsTrouble reports whether the incident is one of a session's, which begins and is meant to end.
func (in Incident) IsTrouble() bool {
	first := in.Opening()
	return !first.isAside() && (first.Kind.IsStall() || first.Kind == Asking || first.Kind == Killed)
}

func (in Incident) find(wanted func(Alert) bool) (Alert, bool) {
	if i := slices.IndexFunc(in, wanted); i >= 0 {
		return in[i], true
	}
	return Alert{}, false
}

// stall returns the alert that makes the incident count as a stall.
func (in Incident) stall() (Alert, bool) {
	return in.find(func(a Alert) bool { return a.Kind.IsStall() && a.Reason != ReasonChannel })
}

// restartCure is the name of the cure that every release has.
const restartCure = "restart"

// cures returns the cures that claude-rc tried by itself. Restarts are counted from the
// kinds, because the first release names no cure, and an outage names its restarts again.
func (in Incident) cures() (cures []string) {
	crashed := false
	for _, a := range in {
		switch {
		case a.Kind == Killed && a.Reason != reasonRequested, a.Kind == Resumed && crashed:
			cures, crashed = append(cures, restartCure), false
		case a.Kind == Crashed:
			crashed = true
		case a.Kind == Command && a.Reason == string(order.Restart):
			crashed = false
		case a.Cure != "" && a.Cure != restartCure:
			cures = append(cures, a.Cure)
		}
	}
	return cures
}

// The reasons that change how an incident is summed up.
const (
	reasonPrompt     = "waiting"
	reasonBusy       = "busy"
	reasonLink       = "link"
	reasonNoStatus   = "no_status"
	reasonUnreadable = "unreadable"
	reasonRequested  = "requested"
	reasonExit       = "exit"
	reasonPanic      = "panic"
)

// isAside reports whether the alert is about a channel or claude-rc itself. No alert follows to end it.
func (a Alert) isAside() bool { return a.Reason == ReasonChannel || a.Reason == reasonPanic }

// Label returns the name by which the user knows the alert's session.
func (a Alert) Label() string { return cmp.Or(a.Name, a.Project) }

// Brief returns the title without the machine's name.
func (a Alert) Brief() string {
	return strings.TrimSuffix(strings.TrimSuffix(a.Title, " on "+a.Host), " ("+a.Host+")")
}

// Detail returns the body without the link to the session, which some bodies end on.
func (a Alert) Detail() string { return strings.TrimSuffix(a.Body, " Open: "+a.URL) }

// A source tells sessions apart. Those that `claude-rc watch` reports on have no tab.
type source struct{ tab, project string }

func (a Alert) source() source { return source{a.Tab, a.Project} }

// relapseTime is how soon after a restart a prompt is taken for the one that the restart was to cure.
const relapseTime = 5 * time.Minute

// relapses finds each incident whose restart at a prompt led back to a prompt. It returns,
// by the incident's id, when that prompt was reported. The alerts are oldest first.
func relapses(alerts []Alert) map[string]time.Time {
	found, previous := map[string]time.Time{}, map[source]*Alert{}
	for i, a := range alerts {
		if a.Kind == Command {
			continue
		}
		back := previous[a.source()]
		if back != nil && back.Kind == Resumed && back.Reason == reasonPrompt && a.Reason == reasonPrompt && a.Time.Sub(back.Time) <= relapseTime {
			found[back.Incident] = a.Time
		}
		previous[a.source()] = &alerts[i]
	}
	return found
}
