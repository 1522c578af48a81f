package e2e

import (
	"os"
	"strings"
	"testing"

	"claude-rc/cmd/claude-rc/internal/supervisor/control"
	"claude-rc/cmd/claude-rc/test/rig"
	"claude-rc/notify/order"
)

func TestAnswersAreOffByDefault(t *testing.T) {
	w := world(t)
	start := w.Open("app", "do ask").AwaitEvent("start", 1)
	lacks(t, strings.Join(append(start.Args, start.Env...), " "), "--plugin-dir", "CLAUDE_RC_HOOK")

	session := awaitState(w, "app", "waiting")
	reply, err := control.Dir(w.Path("run")).Give(t.Context(), order.Order{Verb: order.Answer, Origin: order.FromTerminal, Tab: session.Tab, Run: session.Run})
	rig.Must(t, err)
	contains(t, reply.Text, "--remote-approve")
}

func TestEachRunGetsThePluginOnce(t *testing.T) {
	w := world(t, "remote_approve=true")
	tab := w.Open("app", "do say hello")
	tab.AwaitEvent("done", 1)
	awaitState(w, "app", "idle")
	rig.Must(t, os.RemoveAll(w.Path("plugin")))
	equal(t, "status of restart", w.Run("restart").Status, 0)
	tab.AwaitEvent("start", 2)

	for _, start := range tab.Events("start") {
		equal(t, "plugins", strings.Count(strings.Join(start.Args, " "), "--plugin-dir="+w.Path("plugin")), 1)
	}
	contains(t, rig.Read(w.Path("plugin/hooks/hooks.json")), "PermissionRequest")
}
