package alerts

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"claude-rc/cmd/claude-rc/internal/supervisor/resume"
	"claude-rc/launcher"
	"claude-rc/notify"
)

func TestResumedIsAsLoudAsItsNews(t *testing.T) {
	doubt := resume.Permission{Mode: launcher.ModeDefault, Doubts: []launcher.Mode{launcher.ModeAcceptEdits}}
	for _, c := range []struct {
		outcome resume.Outcome
		level   notify.Level
		words   string
	}{
		{resume.Outcome{Same: true, Queued: 1}, notify.LevelRecord, "were passed on"},
		{resume.Outcome{}, notify.LevelRecord, "A new conversation"},
		{resume.Outcome{Jobs: 2}, notify.LevelSilent, "2 background jobs were lost"},
		{resume.Outcome{Draft: true}, notify.LevelOfKind, "draft"},
		{resume.Outcome{QueuedLost: true}, notify.LevelOfKind, "send them again"},
		{resume.Outcome{Permission: doubt}, notify.LevelRecord, `it is in "manual mode"; you may have been in "accept edits"`},
		{resume.Outcome{LostID: "old"}, notify.LevelUrgent, "/resume old"},
		{resume.Outcome{LostDir: "/a\x1b", Dir: "/b"}, notify.LevelUrgent, "/b, and not /a\ufffd"},
		{resume.Outcome{LoosenedTo: launcher.ModeBypass, Permission: doubt}, notify.LevelUrgent, `says "bypass permissions"`},
	} {
		var got notify.Alert
		n := Narrator{Post: func(a notify.Alert) { got = a }}
		n.Resumed(Scene{Level: notify.LevelRecord}, Return{Outcome: c.outcome})
		if got.Level != c.level || !strings.Contains(got.Body, c.words) {
			t.Errorf("%+v: got level %d and %q", c.outcome, got.Level, got.Body)
		}
	}
}

func TestFailedStartHasACauseAndACure(t *testing.T) {
	for screen, want := range map[string]string{
		"No conversation found with session ID: x":            "cannot find the conversation",
		"Error: Settings file not found: /a long/pa\nth.json": "/a long/path.json, which is gone",
		"error: unknown option '--old=SECRET'":                "the option --old,",
		"error: option '--effort <level>' argument 'SECRET'":  "the value of --effort,",
		"SECRET": "claude-rc doctor",
	} {
		got := Exit(launcher.Exited{Status: 1}, resume.Evidence{Traces: launcher.Traces{LastScreen: screen}})
		if !strings.Contains(got, want) || strings.Contains(got, "SECRET") {
			t.Errorf("%q: got %q", screen, got)
		}
	}
	if got := Exit(launcher.Exited{Status: 1}, resume.Evidence{Up: true}); got != "Claude Code ended with status 1." {
		t.Errorf("after a run that came up: got %q", got)
	}
	if got := StartFailure(fmt.Errorf("/bin/claude: %w", fs.ErrNotExist)); !strings.Contains(got, "/bin/claude") || !strings.Contains(got, "install it again") {
		t.Errorf("without a program: got %q", got)
	}
}
