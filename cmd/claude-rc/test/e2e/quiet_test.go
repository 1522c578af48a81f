package e2e

import (
	"strings"
	"testing"
	"time"

	"claude-rc/cmd/claude-rc/test/rig"
)

func TestKindsAndQuietHours(t *testing.T) {
	h := newHook(t)
	now := time.Now().In(time.FixedZone("", 9*60*60))
	w := world(t, "ask_after=200ms", "waiting_timeout=3s", "webhook_url="+h.URL+"/hook", "ntfy_url="+h.URL+"/topic", "ntfy_kinds=asking",
		"quiet_hours="+now.Add(-time.Hour).Format("15:04 – ")+now.Add(time.Hour).Format("15:04"))
	w.Env["TZ"] = "Asia/Seoul"
	w.Open("app", "do ask")
	rig.Await(t, "the recovery at the webhook", func() bool { return strings.Contains(h.received(), `"kind":"resumed"`) })
	equal(t, "the question, with the warning edited into it, is silent", w.AwaitMessage(0, "app stalled").Silent, true)
	lacks(t, h.received(), `"kind":"asking"`)
	equal(t, "messages to ntfy", strings.Count(h.received(), `"topic":"topic"`), 1)

	equal(t, "test", w.Set("ntfy_kinds=none").Run("test").Out, "ntfy sent\ntelegram sent\nwebhook sent\n")
}
