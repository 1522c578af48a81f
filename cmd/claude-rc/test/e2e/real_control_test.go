//go:build real

package e2e

import "testing"

func TestRealStopEndsTheTurnAndANoteBeginsTheNext(t *testing.T) {
	w, model := realWorld(t, byWord, "remote_approve=true")
	tab := w.Open("app", "HANG")
	model.AwaitRequest("HANG", 1)
	awaitState(w, "app", "busy")
	ask(w, "/stop", "app: Esc was pressed.")
	awaitState(w, "app", "idle")
	ask(w, "/stop", "app: It is not at work")

	ask(w, "/say try ANOTHER-WAY", "app: Your note has arrived.")
	contains(t, model.AwaitRequest("ANOTHER-WAY", 1).Last, "The user sent this from their phone")
	tab.AwaitScreen("Nothing to do.")
	historyIs(w, "command command")
}
