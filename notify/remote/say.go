package remote

import (
	"context"
	"maps"
	"strings"
	"time"
	"unicode"

	"claude-rc/notify"
	"claude-rc/notify/order"
)

// say has a session put the user's note in Claude's inbox. Only among several sessions can
// the note begin with a name, since with one that is more likely the note's own first word.
func (s *Server) say(ctx context.Context, r Request) {
	sessions, text := s.Sessions.List(ctx), r.Argument
	if len(sessions) > 1 {
		sessions, text = addressee(sessions, text)
	}
	switch {
	case len(sessions) == 0:
		s.replies.say(Message{Text: noSuchSession})
	case text == "":
		s.replies.say(Message{Text: "There was no text. Write it like /say run the tests too."})
	case len(sessions) == 1:
		s.give(ctx, r.From, addressed(order.Order{Verb: order.Say, Text: text}, sessions[0]), "")
	default:
		s.askWhich("say", order.Order{Verb: order.Say, Key: s.notes.keep(text)}, sessions)
	}
}

// addressee returns the sessions that the longest name at the start of a text picks, and the rest
// of the text. Without such a name, it returns them all and the whole text.
func addressee(sessions []order.Session, text string) (found []order.Session, rest string) {
	found, rest = sessions, text
	for i, r := range text + " " {
		if name := strings.TrimRight(text[:i], ":,"); unicode.IsSpace(r) && name != "" {
			if named := order.Matching(sessions, name); len(named) > 0 {
				found, rest = named, strings.TrimSpace(text[i:])
			}
		}
	}
	return found, rest
}

// heldNotes keeps each note, which no button has room for, until its session is chosen.
// Only the server's one goroutine for orders uses it.
type heldNotes map[string]heldNote

type heldNote struct {
	text  string
	since time.Time
}

func (h heldNotes) keep(text string) (key string) {
	maps.DeleteFunc(h, func(_ string, n heldNote) bool { return time.Since(n.since) > replyLife+choiceLife })
	key = notify.NewID()
	h[key] = heldNote{text, time.Now()}
	return key
}

// take returns "" for a note that another process has kept, and the session then asks for the text.
func (h heldNotes) take(key string) string {
	defer delete(h, key)
	return h[key].text
}
