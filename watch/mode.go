package watch

import "time"

// AfterPlan is the mode of a [Conversation] that has left plan mode, until a row says for which mode.
const AfterPlan = "afterPlan"

// noteMode takes what a new row of the conversation says about the permission mode.
// When the model enters plan mode, or an approved plan leaves it, only an attachment tells.
func (l *ledger) noteMode(r row, at time.Time) {
	const plan = "plan"
	mode := r.Mode
	switch {
	case r.Attachment.Subagent:
	case r.Attachment.Type == "plan_mode":
		mode = plan
	case r.Attachment.Type == "plan_mode_exit" && l.Mode == plan:
		mode = AfterPlan
	}
	if mode != "" {
		l.Mode, l.ModeAt = mode, later(l.ModeAt, at)
	}
}
