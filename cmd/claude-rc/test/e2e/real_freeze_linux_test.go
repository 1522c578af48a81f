//go:build real

package e2e

import (
	"testing"
	"time"

	"claude-rc/cmd/claude-rc/test/rig"
)

func TestRealFreezeWhileIdleIsFound(t *testing.T) {
	w, model := realWorld(t, untilResumed(rig.Reply{Text: "The first part is done."}), "frozen_timeout=4s", "kill_grace=500ms")
	tab := w.Open("app", usersTask)
	tab.AwaitScreen("The first part is done.")
	awaitStillness(w, 5*time.Second) // knocks have been answered for longer than the timeout
	equal(t, "history", w.Kinds(), "")

	rig.HoldMainThread(t, claudeOf(w, "idle").PID)
	equal(t, "reason", w.AwaitKinds(recovered)[1].Reason, "frozen")
	// The turn had ended well, so this model is rightly told to wait.
	contains(t, model.AwaitRequest("restarted while it was idle", 1).First, usersTask)
	tab.AwaitScreen(backAtWork.Text)
}
