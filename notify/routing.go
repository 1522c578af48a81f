package notify

import "slices"

// channelsFor returns the channels that are to get an alert.
func (o *Outbox) channelsFor(a Alert) []Channel {
	if a.level() == LevelRecord {
		return nil
	}
	endsQuestion := a.Kind == Cleared && o.onlyAsked(a.Incident)
	return slices.DeleteFunc(slices.Clone(o.Channels), func(c Channel) bool {
		return !c.takes(a.Kind) || endsQuestion && !c.takes(Asking)
	})
}

func (c Channel) takes(k Kind) bool { return c.Kinds == nil || slices.Contains(c.Kinds, k) }

// onlyAsked reports whether all that has lately been sent of an incident is that Claude asks something.
func (o *Outbox) onlyAsked(incident string) bool {
	sent := o.journal.snapshots(func(e *entry) bool { return e.alert.Incident == incident && e.alert.level() != LevelRecord })
	return len(sent) > 0 && !slices.ContainsFunc(sent, func(s snapshot) bool { return s.alert.Kind != Asking })
}
