package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"claude-rc/cmd/claude-rc/test/rig"
	"claude-rc/notify/order"
)

func endsInSilence(w *rig.World) {
	w.T.Helper()
	w.AwaitMessage(0, "is going on")
	for _, m := range w.Telegram.Messages() {
		equal(w.T, "silent: "+m.Text, m.Silent, true)
	}
}

func TestPassingErrorIsNudgedInSilence(t *testing.T) {
	t.Parallel()
	for script, reason := range map[string]string{"error 529 Overloaded": "overload", "error 429 slow down": "throttle", "drop": "network"} {
		t.Run(script, func(t *testing.T) {
			w := world(t)
			tab := w.NewTab("app")
			tab.OnNudge(script, "say fine")
			tab.Start(rig.Program, "do job sleep 600; "+script)
			history := w.AwaitKinds("stalled stalled cleared")
			equal(t, "reason", history[0].Reason, reason)
			contains(t, history[1].Text, "Try 1, a nudge, has not helped")
			contains(t, history[2].Text, "Try 2, a nudge, worked")
			contains(t, w.Run("status").Out, "nudge at ", "which worked")
			equal(t, "Claude and its job", len(tab.Survivors()), 2)
			leftAlone(tab, "stalled stalled cleared")
			endsInSilence(w)
			equal(t, "messages", len(w.Telegram.Messages()), 2)
		})
	}
}

func TestRestartTakesThePlaceOfANudge(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ inbox, mode, settings string }{
		"no inbox":      {"off", "default", "{}"},
		"bypass":        {"on", "bypassPermissions", "{}"},
		"held messages": {"on", "default", `{"crossSessionInbound":"hold"}`},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			w.Env["STANDIN_INBOX"] = c.inbox
			w.Write(filepath.Join(w.Home, ".claude", "settings.json"), c.settings)
			tab := w.Open("app", "--permission-mode", c.mode, "do error 529 Overloaded")
			w.AwaitKinds("stalled killed resumed cleared")
			equal(t, "notes", len(tab.Events("sent")), 0)
			endsInSilence(w)
		})
	}
}

func TestStuckStepIsEndedAlone(t *testing.T) {
	t.Parallel()
	for script, notes := range map[string]int{"run sleep 600": 1, "stop-hook sleep 600": 0} {
		t.Run(script, func(t *testing.T) {
			w := world(t, "busy_timeout=3s")
			tab := w.Open("app", "do job sleep 601; "+script)
			contains(t, w.AwaitKinds("stalled cleared")[1].Text, "Nothing else was touched")
			tab.AwaitEvent("done", 1)
			equal(t, "Claude and its job", len(tab.Survivors()), 2)
			equal(t, "notes", len(tab.Events("sent")), notes)
			leftAlone(tab, "stalled cleared")
		})
	}
}

func TestStuckGuardHookIsNeverEndedAlone(t *testing.T) {
	w := world(t, "busy_timeout=1s")
	tab := w.Open("app", "do guard sleep 600")
	contains(t, w.AwaitKinds(recovered)[1].Text, "Busy for")
	equal(t, "tools run", len(tab.Events("ran")), 0)
}

func TestFreezeWhileIdleIsFound(t *testing.T) {
	w := world(t, "frozen_timeout=3s", "kill_grace=500ms")
	tab := w.Open("app", "do think 3s; idle-freeze 1s")
	equal(t, "reason", w.AwaitKinds(recovered)[0].Reason, "frozen")
	contains(t, tab.AwaitEvent("prompt", 2).Text, "Start nothing")
	lacks(t, tab.Output(), "[99 columns]")
}

func TestRefusedConversationIsNamedAndNotTriedAgain(t *testing.T) {
	w := world(t)
	tab := w.Open("app", "do error 400 Prompt is too long")
	contains(t, w.AwaitKinds("blocked")[0].Text, "status 400", "/compact", "rewind", "/clear")
	awaitSession(w, "app", "to be left", func(s order.Session) bool { return s.SinceProgress >= 2 && strings.Contains(s.Next, "needs you") })
	equal(t, "notes", len(tab.Events("sent")), 0)
	leftAlone(tab, "blocked")
}
