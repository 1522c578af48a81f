// Package alerts turns verdicts and restarts into alerts: it keeps track of the
// open incident, says each thing once, and sees that every incident gets an end.
package alerts

import (
	"slices"
	"strings"
	"time"

	"claude-rc/notify"
	"claude-rc/watch"
)

// Scene is the moment that an alert is about.
type Scene struct {
	watch.Observation
	Run  int
	Link watch.Link
}

// SceneOf returns the scene as of a memory's last observation, told at the given time.
func SceneOf(m *watch.Memory, now time.Time) Scene {
	scene := Scene{m.Last(), m.Run(), m.Link()}
	scene.Now = now
	return scene
}

// A Narrator speaks for one session.
type Narrator struct {
	Project, Host string
	Tab           string // "" if no claude-rc takes orders for the session
	Post          func(notify.Alert)

	StatusOff string   // a variable that is set and turns the status file off
	LinkOff   []string // and those that turn Remote Control off

	// A dead link outlasts restarts and stalls, so it is an incident of its own.
	trouble, link incident
	remind        bool
}

type incident struct {
	id     string
	reason string
	told   []topic
}

type topic struct {
	kind         notify.Kind
	cause        watch.Cause
	work, active bool
	drop         watch.Drop
}

// Open reports whether an incident has not ended.
func (n *Narrator) Open(id string) bool { return id == n.trouble.id || id == n.link.id }

// Remind has a stall announced again when its restart comes near.
func (n *Narrator) Remind() { n.remind = true }

const remindAhead = 30 * time.Second

// Verdict tells what is new in a verdict.
func (n *Narrator) Verdict(s Scene, v watch.Verdict) {
	switch s.Link {
	case watch.LinkUp:
		n.clear(s, &n.link, "The Remote Control link is back.")
	case watch.LinkEnded:
		n.clear(s, &n.link, "The session was ended or moved from another device.")
	case watch.LinkPending, watch.LinkDown:
	}

	in := &n.trouble
	if v.Action == watch.Leave || v.Cause == watch.CauseLink {
		n.clear(s, in, "It is moving again, without a restart.")
		in = &n.link
	}
	switch v.Action {
	case watch.Leave:
	case watch.Unsure:
		if !v.Due.IsZero() { // the clocks have begun again, so a warning that named a time is needed anew
			in.told = slices.DeleteFunc(in.told, func(t topic) bool { return t.kind == notify.Stalled })
		}
	case watch.Block:
		n.once(s, in, topic{kind: notify.Blocked, cause: v.Cause, drop: v.Drop}, n.blocked(s, v))
	case watch.GiveUp:
		n.once(s, in, topic{kind: notify.GaveUp, cause: v.Cause}, gaveUp(s, v))
	case watch.Warn, watch.Restart:
		if n.remind && !v.Due.IsZero() && !v.Active && v.Due.Sub(s.Now) <= remindAhead {
			n.remind, in.told = false, nil
		}
		if v.Cause.IsStall() {
			n.once(s, in, topic{kind: notify.Stalled, cause: v.Cause, work: v.Work, active: v.Active}, stalled(s, v))
		}
	}
}

func (n *Narrator) once(s Scene, in *incident, t topic, body string) {
	if !slices.Contains(in.told, t) {
		in.told = append(in.told, t)
		n.say(s, in, t.kind, string(t.cause), body)
	}
}

func (n *Narrator) clear(s Scene, in *incident, body string) {
	if in.id != "" {
		n.say(s, in, notify.Cleared, "", body)
	}
}

// say posts an alert in an incident, which it opens or closes as need be. Without
// a reason of its own, an alert takes the incident's.
func (n *Narrator) say(s Scene, in *incident, kind notify.Kind, reason, body string) {
	if in.id == "" {
		in.id = notify.NewID()
	}
	if reason != "" {
		in.reason = reason
	}
	alert := notify.Alert{
		Time: s.Now, Kind: kind, Incident: in.id, Reason: in.reason, Project: n.Project, Host: n.Host,
		SessionID: s.Status.SessionID, Tab: n.Tab, Run: s.Run, Title: n.title(kind), Body: body,
	}
	if s.Link == watch.LinkUp && kind != notify.Ended && kind != notify.Command {
		alert.URL = s.Status.URL()
	}
	if alert.URL != "" {
		alert.Body += " Open: " + alert.URL
	}
	n.Post(alert)
	if kind.Closes() {
		*in, n.remind = incident{}, false
	}
}

func (n *Narrator) title(kind notify.Kind) string {
	return strings.Join([]string{n.Project, headlines[kind], "on", n.Host}, " ")
}
