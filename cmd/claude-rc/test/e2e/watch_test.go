package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"claude-rc/cmd/claude-rc/test/rig"
)

func startWatch(w *rig.World, args ...string) *rig.Tab {
	dog := w.NewTab("desk").Start(rig.Program, append([]string{"watch"}, args...)...)
	dog.AwaitScreen("Looking for")
	return dog
}

func TestWatchAlertsAndKillsNothing(t *testing.T) {
	w := world(t)
	dog := startWatch(w, "--waiting-timeout", "1s")
	contains(t, w.Run("watch").Err, "another `claude-rc watch` is running")
	first := w.NewTab("first").Start(rig.StandIn, "--rc", "--", "do ask")
	contains(t, w.AwaitKinds("stalled")[0].Text, "first stalled", "no automatic restart")

	// By the time that a second session has stalled, the first is long overdue.
	w.NewTab("second").Start(rig.StandIn, "--rc", "--", "do think 2s; ask")
	w.AwaitKinds("stalled stalled")
	first.Phone("approve")
	w.AwaitKinds("stalled stalled cleared")
	dog.Signal(syscall.SIGINT)
	equal(t, "status", dog.Exit(), 0)
}

func TestWatchKillsForTheUsersOwnLoop(t *testing.T) {
	w := world(t, "busy_timeout=2s")
	startWatch(w, "--kill")
	loop := fmt.Sprintf(`%s --remote-control -- 'do hang'; [ $? = 143 ] && exec %[1]s --remote-control --continue -- again`, rig.StandIn)
	tab := w.NewTab("app").Start("/bin/sh", "-c", loop)
	history := w.AwaitKinds(recovered)
	contains(t, history[1].Text, "up to whatever started it")
	contains(t, history[2].Text, "Same conversation")
	equal(t, "prompt", tab.AwaitEvent("prompt", 2).Text, "again")
}

func TestWatchLeavesAloneWhatIsNotItsOwn(t *testing.T) {
	w := world(t)
	spared := map[string]*rig.Tab{
		"supervised":        w.Open("supervised", "do ask"),
		"no Remote Control": w.NewTab("local").Start(rig.StandIn, "--", "do ask --remote-control"),
		"a longer option":   w.NewTab("prefix").Start(rig.StandIn, "--remote-control-session-name-prefix", "--verbose", "do ask"),
		"a reused pid":      w.NewTab("reused").Start(rig.StandIn, "--rc", "--", "do ask"),
	}
	for _, tab := range spared {
		tab.AwaitScreen("Do you want to proceed?")
	}
	// The file that an earlier owner of this pid would have left.
	path := filepath.Join(w.Home, ".claude", "sessions", strconv.Itoa(spared["a reused pid"].Cmd.Process.Pid)+".json")
	rig.Await(t, "its status", func() bool { return strings.Contains(rig.Read(path), "waiting") })
	rig.Must(t, os.WriteFile(path, []byte(regexp.MustCompile(`"procStart":"[^"]*"`).ReplaceAllString(rig.Read(path), `"procStart":"1"`)), 0o600))

	dog := startWatch(w, "--kill", "--waiting-timeout", "1s")
	equal(t, "status of one that is its own", w.NewTab("own").Start(rig.StandIn, "--rc", "--", "do think 2s; ask").Exit(), 143)
	for name, tab := range spared {
		equal(t, name+" is alive", len(tab.Survivors()) == 1 && tab.Starts() == 1, true)
	}
	equal(t, "sessions watched", strings.Count(dog.Output(), "Watching "), 1)
}
