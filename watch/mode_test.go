package watch

import (
	"testing"
	"time"
)

func TestModeFollowsPlanModeWithoutAPrompt(t *testing.T) {
	const (
		edits    = `{"type":"permission-mode","permissionMode":"acceptEdits"}`
		entered  = `{"type":"attachment","attachment":{"type":"plan_mode","isSubAgent":false}}`
		subagent = `{"type":"attachment","attachment":{"type":"plan_mode","isSubAgent":true}}`
		left     = `{"type":"attachment","attachment":{"type":"plan_mode_exit"}}`
	)
	for _, c := range []struct {
		rows []string
		want string
	}{
		{[]string{edits, entered}, "plan"},
		{[]string{edits, subagent}, "acceptEdits"},
		{[]string{entered, left}, AfterPlan},
		{[]string{entered, edits, left}, "acceptEdits"},
	} {
		var l ledger
		for _, line := range c.rows {
			l.noteMode(parseRow([]byte(line)), time.Now())
		}
		if l.Mode != c.want {
			t.Errorf("%s: got %q, want %q", c.rows, l.Mode, c.want)
		}
	}
}
