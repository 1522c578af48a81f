package notify

import (
	"slices"
	"strings"
	"time"

	"claude-rc/notify/order"
)

// Summary is what a user who comes back wants to know first.
type Summary struct {
	Since    time.Time // Finished, Lost and Cured go back this far
	Needs    []Item    // nothing more happens until the user acts
	Pending  []Item    // trouble that claude-rc or Claude is still dealing with
	Finished []Item
	Lost     []Item
	Cured    int // stalls that ended with no help from the user
}

// Item is one entry of a summary.
type Item struct {
	Time        time.Time
	Title, Body string
	URL         string
}

// cutOffLife is how long a conversation that was cut off is taken to be wanted still.
const cutOffLife = 7 * 24 * time.Hour

// NewSummary sums up alerts, which are oldest first, given the sessions that are running.
// What a running session has open is listed however old it is.
func NewSummary(alerts []Alert, running []order.Session, since, now time.Time) Summary {
	s, relapsed := Summary{Since: since}, relapses(alerts)
	for _, in := range Incidents(alerts) {
		if end, closed := in.Closing(); !closed {
			s.addOpen(in, alerts, running, now)
		} else if _, again := relapsed[end.Incident]; !again && !end.Time.Before(since) && in.curedAlone() {
			s.Cured++
		}
		s.addResults(in)
	}
	for _, items := range [][]Item{s.Needs, s.Pending, s.Finished, s.Lost} {
		slices.SortStableFunc(items, func(a, b Item) int { return a.Time.Compare(b.Time) })
	}
	return s
}

func (s *Summary) addOpen(in Incident, all []Alert, running []order.Session, now time.Time) {
	switch last := in.latest(); {
	case last.Kind == CutOff:
		if now.Sub(last.Time) < cutOffLife && !wentOn(last, all, running) {
			s.need(last.item())
		}
	case !last.isFrom(running) && last.Time.Before(s.Since): // nothing will ever end it, and it is old news
	case last.isAside():
		s.need(last.item())
	case !in.IsTrouble():
	case last.Tab != "" && !last.isFrom(running):
		if !wentOn(last, all, running) {
			s.need(Item{Time: last.Time, Title: last.Label() + " is no longer running", Body: "Its last alert said: " + last.Detail()})
		}
	case in.awaitsUser():
		s.need(last.item())
	default:
		s.Pending = append(s.Pending, last.item())
	}
}

// need lists an item, in place of an earlier one that says the same.
func (s *Summary) need(item Item) {
	s.Needs = append(slices.DeleteFunc(s.Needs, func(old Item) bool { return old.Title == item.Title && old.Body == item.Body }), item)
}

func (s *Summary) addResults(in Incident) {
	var losses []string
	for _, a := range in {
		if a.Time.Before(s.Since) {
			continue
		} else if a.Kind == Finished {
			s.Finished = append(s.Finished, Item{Time: a.Time, Title: a.item().Title})
		}
		if loss := a.loss(); loss != "" && !slices.Contains(losses, loss) {
			losses, s.Lost = append(losses, loss), append(s.Lost, Item{Time: a.Time, Title: a.Label() + ": " + loss})
		}
	}
}

func (a Alert) item() Item {
	return Item{Time: a.Time, Title: strings.TrimSuffix(a.Title, " on "+a.Host), Body: a.Detail(), URL: a.URL}
}

func (a Alert) isFrom(running []order.Session) bool {
	return slices.ContainsFunc(running, func(s order.Session) bool { return s.Tab == a.Tab })
}

// wentOn reports whether an alert's conversation is running again, or has been heard of since in another incident.
func wentOn(last Alert, alerts []Alert, running []order.Session) bool {
	id := last.SessionID
	return id != "" && (slices.ContainsFunc(running, func(s order.Session) bool { return s.SessionID == id }) ||
		slices.ContainsFunc(alerts, func(a Alert) bool {
			return a.SessionID == id && a.Time.After(last.Time) && a.Incident != last.Incident && a.Kind != Command
		}))
}

// latest returns the last alert that the user was sent, or else the first alert.
func (in Incident) latest() Alert {
	for _, a := range slices.Backward(in) {
		if a.level() != LevelRecord {
			return a
		}
	}
	return in.Opening()
}

func (in Incident) awaitsUser() bool {
	last := in.latest()
	atPrompt := last.Kind == Asking || last.Kind == Stalled && last.Reason == reasonPrompt
	return atPrompt || last.Kind == GaveUp || last.Urgency() == Urgent
}

func (in Incident) curedAlone() bool {
	end, _ := in.Closing()
	_, stalled := in.stall()
	_, helped := in.find(func(a Alert) bool { return a.Kind == Command && a.Reason == string(order.Restart) })
	return stalled && !helped && (end.Kind == Resumed || end.Cure != "")
}

// firstReleaseLosses is what that release's bodies say of a loss, and the same for a list.
var firstReleaseLosses = []struct{ said, loss string }{
	{"Its running commands and background jobs went with it.", "its running commands and background jobs"},
	{"An unsent draft may be lost.", "perhaps an unsent draft"},
	{"A new conversation,", "the conversation"},
}

func (a Alert) loss() string {
	if a.Loss != "" || a.Kind != Killed && a.Kind != Resumed {
		return a.Loss
	}
	var losses []string
	for _, l := range firstReleaseLosses {
		if strings.Contains(a.Body, l.said) {
			losses = append(losses, l.loss)
		}
	}
	return strings.Join(losses, ", and ")
}
