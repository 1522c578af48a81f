package notify

import (
	"slices"
	"sync"
)

// channelsFor returns the channels that are to get an alert.
func (o *Outbox) channelsFor(a Alert) []Channel {
	if a.level() == LevelRecord {
		return nil
	}
	endsQuestion := o.incidents.note(a) && a.Kind == Cleared
	return slices.DeleteFunc(slices.Clone(o.Channels), func(c Channel) bool {
		return !c.takes(a.Kind) || endsQuestion && !c.takes(Asking)
	})
}

func (c Channel) takes(k Kind) bool { return c.Kinds == nil || slices.Contains(c.Kinds, k) }

// openIncidents knows of each incident that has not ended whether it has only said that Claude asks something.
type openIncidents struct {
	mu        sync.Mutex
	onlyAsked map[string]bool
}

// note takes an alert that is sent, and reports whether its incident had only asked until then.
func (in *openIncidents) note(a Alert) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	onlyAsked, known := in.onlyAsked[a.Incident]
	if a.Kind.Closes() {
		delete(in.onlyAsked, a.Incident)
	} else {
		in.onlyAsked[a.Incident] = a.Kind == Asking && (onlyAsked || !known)
	}
	return onlyAsked
}
