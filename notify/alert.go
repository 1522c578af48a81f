// Package notify stores alerts and delivers them.
//
// An [Outbox] commits each [Alert] to the [Store] and gives every [Channel] a
// courier of its own, which sends at least once and in order. The channels are in
// sub-packages; each only formats a message and classifies its service's errors.
package notify

import (
	"slices"
	"time"
)

// Kind is what an alert reports.
type Kind string

// The kinds.
const (
	Stalled Kind = "stalled"
	Cleared Kind = "cleared"
	Killed  Kind = "killed"
	Resumed Kind = "resumed"
	Crashed Kind = "crashed"
	Blocked Kind = "blocked"
	GaveUp  Kind = "gave_up"
	Ended   Kind = "ended"
	Command Kind = "command" // kept in the history, and not sent
	Test    Kind = "test"
)

// Kinds returns every kind.
func Kinds() []Kind {
	return []Kind{Stalled, Cleared, Killed, Resumed, Crashed, Blocked, GaveUp, Ended, Command, Test}
}

// Urgency is how hard an alert asks for attention.
type Urgency int

// The urgencies.
const (
	Silent Urgency = iota - 1
	Normal
	Urgent // nothing more happens until the user acts
)

// Urgency returns the urgency of a kind.
func (k Kind) Urgency() Urgency {
	switch k {
	case Killed, Cleared:
		return Silent
	case Blocked, GaveUp:
		return Urgent
	default:
		return Normal
	}
}

// Closes reports whether an alert of this kind is the last of its incident.
func (k Kind) Closes() bool { return slices.Contains([]Kind{Cleared, Resumed, Ended}, k) }

// Alert is one thing that the user is told.
type Alert struct {
	ID        int64
	Time      time.Time
	Kind      Kind
	Incident  string // shared by the alerts about one spell of trouble
	Project   string
	Host      string
	SessionID string // Claude Code's conversation
	Reason    string
	Title     string
	Body      string
	URL       string // opens the session on the phone

	// Tab and Run say which claude-rc, and which of its runs, a button would act on.
	Tab string
	Run int

	Deliveries []Delivery // filled in by [Store.List]
}

// Text returns the whole alert as it reads on a lock screen.
func (a Alert) Text() string { return a.Title + "\n" + a.Body }

// State is how far a delivery has come.
type State string

// The states.
const (
	Queued State = "queued"
	Sent   State = "sent"
	Failed State = "failed" // refused for good, or a day old
)

// Delivery is the fate of one alert on one channel.
type Delivery struct {
	Channel  Name   `json:"channel"`
	State    State  `json:"state"`
	Attempts int    `json:"attempts"`
	Error    string `json:"error"`
	Late     bool   `json:"late"`
}

// Record is an alert in the JSON form that scripts and webhooks rely on.
type Record struct {
	ID         int64      `json:"id"`
	Time       string     `json:"time"`
	Kind       Kind       `json:"kind"`
	Incident   string     `json:"incident"`
	Project    string     `json:"project"`
	Host       string     `json:"host"`
	SessionID  string     `json:"session_id"`
	Reason     string     `json:"reason"`
	Title      string     `json:"title"`
	Text       string     `json:"text"`
	URL        string     `json:"url"`
	Deliveries []Delivery `json:"deliveries,omitzero"`
}

// Record returns the alert's JSON form.
func (a Alert) Record() Record {
	return Record{
		ID: a.ID, Time: a.Time.Format("2006-01-02T15:04:05.000Z07:00"), Kind: a.Kind, Incident: a.Incident,
		Project: a.Project, Host: a.Host, SessionID: a.SessionID, Reason: a.Reason,
		Title: a.Title, Text: a.Text(), URL: a.URL, Deliveries: a.Deliveries,
	}
}
