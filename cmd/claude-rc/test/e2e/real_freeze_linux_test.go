//go:build real

package e2e

import (
	"runtime"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"claude-rc/cmd/claude-rc/test/rig"
)

// holdMainThread stops one thread of a process until the process ends, as a debugger
// does. Unlike SIGSTOP, that leaves the process looking as if it ran.
func holdMainThread(t *testing.T, pid int) {
	held := make(chan error)
	go func() {
		runtime.LockOSThread() // the tracer is a thread, which ends with this goroutine
		err := unix.PtraceSeize(pid)
		if err == nil {
			err = unix.PtraceInterrupt(pid)
		}
		held <- err
		// The parent hears of the end only after the tracer has.
		for status := unix.WaitStatus(0); err == nil || err == unix.EINTR; {
			if _, err = unix.Wait4(pid, &status, unix.WALL, nil); err == nil && !status.Stopped() {
				return
			}
		}
	}()
	rig.Must(t, <-held)
}

func TestRealFreezeWhileIdleIsFound(t *testing.T) {
	w, model := realWorld(t, untilResumed(rig.Reply{Text: "The first part is done."}), "frozen_timeout=4s", "kill_grace=500ms")
	tab := w.Open("app", usersTask)
	tab.AwaitScreen("The first part is done.")
	awaitStillness(w, 5*time.Second) // knocks have been answered for longer than the timeout
	equal(t, "history", w.Kinds(), "")

	holdMainThread(t, claudeOf(w, "idle").PID)
	equal(t, "reason", w.AwaitKinds(recovered)[1].Reason, "frozen")
	// The turn had ended well, so this model is rightly told to wait.
	contains(t, model.AwaitRequest("restarted while it was idle", 1).First, usersTask)
	tab.AwaitScreen(backAtWork.Text)
}
