//go:build real

package e2e

import (
	"net/http"
	"testing"

	"claude-rc/cmd/claude-rc/test/rig"
	"claude-rc/notify/ntfy/ntfytest"
)

func TestFirstReleaseSendsOurAlertsOnlyToTheChannelsThatTakeThem(t *testing.T) {
	server := ntfytest.New(t)
	phone := ntfytest.Phone{T: t, URL: server.URL + "/topic"}
	w := world(t, "notify=ntfy", "ntfy_url="+phone.URL, "ask_after=200ms", "waiting_timeout=2s")
	w.NewTab("old").Start(firstRelease(t))
	awaitState(w, "old", "idle")

	// The running tab is not troubled by keys that it does not know.
	w.Write(w.Path("config.toml"), "[ntfy]\nkinds = ['stalled', 'resumed']\ncommands = true\n")
	server.Refuse(func(*http.Request) int { return http.StatusServiceUnavailable })
	tab := w.Open("new", "do ask")
	w.AwaitKinds("asking stalled killed resumed")
	w.CutPower(tab.Cmd.Process.Pid)
	server.Refuse(func(*http.Request) int { return 0 })

	phone.Await(fromTheStart, "new is back")
	sent := phone.Messages()
	equal(t, "messages", len(sent), 2)
	equal(t, "buttons", sent[0].Labels(), "")
	awaitState(w, "old", "idle")

	refusal, _ := w.Command(firstRelease(t), "test").CombinedOutput()
	contains(t, string(refusal), "config.toml:2: ntfy.kinds")
	rig.Must(t, w.Command(rig.Program, "test").Run())
}
