package notify

import (
	"slices"
	"strings"
	"time"

	"claude-rc/notify/order"
)

// Summary is what a user who comes back wants to know first.
type Summary struct {
	Since    time.Time // all but Needs and Pending go back this far
	Needs    []Item    // nothing more happens until the user acts
	Pending  []Item    // trouble that claude-rc or Claude is still dealing with
	Finished []Item
	Lost     []Item
	Ended    []Item // sessions that ended away from the keyboard
	Cured    int    // stalls that ended with no help from the user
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
		end, closed := in.Closing()
		if !closed {
			end = in[len(in)-1]
			s.addOpen(in, alerts, running, now)
		}
		if end.Time.Before(since) {
			continue
		} else if closed {
			s.addClosed(end, alerts, running)
		}
		if loss := in.loss(); loss != "" {
			s.Lost = append(s.Lost, Item{Time: end.Time, Title: end.Label() + ": " + loss})
		}
		if _, again := relapsed[end.Incident]; !again && in.curedAlone(alerts) {
			s.Cured++
		}
	}
	for _, items := range [][]Item{s.Needs, s.Pending, s.Finished, s.Lost, s.Ended} {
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
	case last.awaitsUser():
		s.need(last.item())
	default:
		s.Pending = append(s.Pending, last.item())
	}
}

// need lists an item, in place of an earlier one that says the same.
func (s *Summary) need(item Item) {
	s.Needs = append(slices.DeleteFunc(s.Needs, func(old Item) bool { return old.Title == item.Title && old.Body == item.Body }), item)
}

// addClosed takes an incident's end, which may be news in itself.
func (s *Summary) addClosed(end Alert, all []Alert, running []order.Session) {
	switch {
	case end.Kind == Finished:
		s.Finished = append(s.Finished, Item{Time: end.Time, Title: end.Brief()})
	case end.Kind == Ended && end.Reason == reasonExit && !wentOn(end, all, running):
		s.Ended = append(s.Ended, end.item())
	case end.Urgency() == Urgent && end.isFrom(running): // it came back in another conversation, folder or mode
		s.need(end.item())
	}
}

func (a Alert) item() Item {
	return Item{Time: a.Time, Title: a.Brief(), Body: a.Detail(), URL: a.URL}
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
// It passes over a reminder, whose title is that of an earlier alert behind a prefix.
func (in Incident) latest() Alert {
	for i, a := range slices.Backward(in) {
		repeats := func(earlier Alert) bool { return strings.HasSuffix(a.Title, " "+earlier.Title) }
		if a.level() != LevelRecord && !slices.ContainsFunc(in[:i], repeats) {
			return a
		}
	}
	return in.Opening()
}

// awaitsUser reports whether the user is needed for as long as this is its incident's latest alert.
func (a Alert) awaitsUser() bool {
	atPrompt := a.Kind == Asking || a.Kind == Stalled && a.Reason == reasonPrompt
	return atPrompt || a.Kind == GaveUp || a.Urgency() == Urgent
}

func (in Incident) curedAlone(all []Alert) bool {
	end, closed := in.Closing()
	_, stalled := in.stall()
	_, helped := in.find(func(a Alert) bool { return a.Kind == Command && a.Reason == string(order.Restart) })
	restartWithin := func(a Alert) bool { // as in an outage, where it is an incident of its own
		return a.Cure == restartCure && a.source() == end.source() && a.Reason == end.Reason && a.Time.After(in[0].Time) && a.Time.Before(end.Time)
	}
	return closed && stalled && !helped && (end.Kind == Resumed || end.Cure != "" || end.Kind == Cleared && slices.ContainsFunc(all, restartWithin))
}

// firstReleaseLosses is what that release's bodies say of a loss, and the same for a list.
var firstReleaseLosses = []struct{ said, loss string }{
	{"Its running commands and background jobs went with it.", "its running commands and background jobs"},
	{"An unsent draft may be lost.", "perhaps an unsent draft"},
	{"A new conversation,", "its conversation, if it had begun one"},
}

func (in Incident) loss() string {
	if a, ok := in.find(func(a Alert) bool { return a.Loss != "" }); ok {
		return a.Loss
	}
	var losses []string
	for _, l := range firstReleaseLosses {
		if _, said := in.find(func(a Alert) bool { return strings.Contains(a.Body, l.said) }); said {
			losses = append(losses, l.loss)
		}
	}
	return strings.Join(losses, ", ")
}
