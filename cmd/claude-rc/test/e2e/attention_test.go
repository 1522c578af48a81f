package e2e

import (
	"strings"
	"testing"

	"claude-rc/cmd/claude-rc/test/rig"
	"claude-rc/notify/order"
)

func TestPromptIsAskedAboutAndKeptWhileHangsAreCured(t *testing.T) {
	w := world(t, "ask_after=1s", "waiting_timeout=1s", "busy_timeout=2s")
	tab := w.Open("api", "--on-prompt", "wait", "do ask rm -rf secret; hang")
	asking := w.AwaitMessage(0, "api needs your approval (Bash)")
	equal(t, "buttons", labels(asking), "Restart; Wait 15 min; Open session")
	lacks(t, asking.Text, "secret", "restarted")
	awaitSession(w, "api", "to stand", func(s order.Session) bool { return s.SinceProgress >= 3 })
	leftAlone(tab, "asking")
	tab.Phone("approve")
	w.AwaitKinds("asking cleared " + recovered)
}

func TestBellAndNotificationComeBeforeARestartAtAPrompt(t *testing.T) {
	w := world(t, "waiting_timeout=8s")
	tab := w.Open("api", "do ask")
	rig.Await(t, "the warning", func() bool { return strings.Contains(tab.Output(), "\x1b]9;") })
	contains(t, tab.Output(), "unless you press a key", "\a")
	lacks(t, tab.Screen(), "unless you press a key")
}

func TestFinishedIsTold(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ after, script, kinds string }{
		"a long task":  {"1s", "do think 3s", "finished"},
		"a server":     {"500ms", "do think 2s; job sleep 600; think 1s", "finished"},
		"after a cure": {"1h", "do error 529 Overloaded", "stalled cleared finished"},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t, "finished_after="+c.after)
			w.Open("api", c.script)
			contains(t, w.AwaitMessage(0, "api finished after ").Text, "waiting for your next message")
			historyIs(w, c.kinds)
		})
	}
}

func TestSessionsAreKnownByTheirNames(t *testing.T) {
	w := world(t)
	for i, args := range [][]string{{}, {}, {"--name", "tests"}, {"--rc", "docs"}} {
		w.Open("app", args...).AwaitScreen("columns")
		rig.Await(t, "the session", func() bool { return len(w.Sessions()) == i+1 })
	}
	for _, name := range []string{"app-2", "tests", "docs"} {
		equal(t, "project of "+name, awaitState(w, name, "idle").Project, "app")
		w.Run("restart", name)
		w.AwaitMessage(0, name+" is back")
	}
}
