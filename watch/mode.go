package watch

import "time"

// noteMode takes what a new row of the conversation says about the permission mode.
func (l *ledger) noteMode(r row, at time.Time) {
	if r.Mode != "" {
		l.Mode, l.ModeAt = r.Mode, later(l.ModeAt, at)
	}
}
