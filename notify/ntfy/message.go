package ntfy

import (
	"encoding/json"
	"fmt"
	"slices"

	"claude-rc/notify"
)

// message is what the server takes.
type message struct {
	Topic    string   `json:"topic"`
	Title    string   `json:"title"`
	Text     string   `json:"message"`
	Priority int      `json:"priority"`
	Click    string   `json:"click,omitempty"`
	Actions  []action `json:"actions,omitempty"`
	Sequence string   `json:"sequence_id,omitempty"` // A message replaces an earlier one that has the same.
}

// An action is a button that makes the app post its body to its URL.
type action struct {
	Type  string `json:"action"`
	Label string `json:"label"`
	URL   string `json:"url"`
	Body  string `json:"body"`
	Clear bool   `json:"clear"` // A press dismisses the notification.
}

const (
	// A message may have 4095 bytes, and a character takes up to three for each unit of its length.
	maxTitle   = 200
	maxText    = 1100
	maxActions = 3

	// On its way to a phone, a message is cut to 4000 bytes of JSON, title and buttons
	// included. A text that must arrive whole therefore goes in parts of partSize.
	partSize = 1600
	maxParts = 8
	// cutMark stands on both sides of a cut, where the server would trim white space.
	cutMark = "…"
)

func priority(u notify.Urgency) int {
	const normal = 3
	return normal + int(u)
}

// A notice is one thing to tell, which can take more than one message.
type notice struct {
	title   string
	parts   []string // of the text; at least one
	urgency notify.Urgency
	click   string
	actions []action
	name    string // the sequence of its main message, if it is ever to be replaced or dismissed
}

// messages lays a notice out. The main message has the end of the text, the sound and the
// first buttons, so no button arrives before the whole text has.
func (n notice) messages() []message {
	title, main := notify.Clip(n.title, maxTitle), len(n.parts)-1
	var all []message
	for i, part := range n.parts {
		m := message{Title: title, Text: part}
		if len(n.parts) > 1 {
			m.Title = fmt.Sprintf("(%d/%d) %s", i+1, len(n.parts), title)
		}
		all = append(all, m)
	}
	for i, actions := range slices.Collect(slices.Chunk(n.actions, maxActions)) {
		if i > 0 {
			all = append(all, message{Title: title, Text: "More buttons for the same message."})
		}
		all[main+i].Actions = actions
	}
	for i := range all {
		m := &all[i]
		m.Click, m.Priority, m.Sequence = n.click, priority(n.urgency), n.name
		if i != main {
			m.Priority, m.Sequence = priority(notify.Silent), fmt.Sprint(n.name, "-", i)
		}
	}
	return all
}

// split cuts a text into parts that arrive whole, and reports whether those are few enough to send.
func split(text string) (parts []string, fits bool) {
	start, size := 0, 0
	for at, r := range text {
		quoted, _ := json.Marshal(string(r)) // A string always encodes.
		width := len(quoted) - len(`""`)
		if size += width; size > partSize {
			parts = append(parts, text[start:at])
			start, size = at, width
		}
		if len(parts) == maxParts {
			return nil, false
		}
	}
	parts = append(parts, text[start:])
	for i := 1; i < len(parts); i++ {
		parts[i-1], parts[i] = parts[i-1]+cutMark, cutMark+parts[i]
	}
	return parts, true
}
