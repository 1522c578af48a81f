package rig

import (
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// HoldMainThread stops one thread of a process until the process ends, as a debugger
// does. Unlike SIGSTOP, that leaves the process looking as if it ran.
func HoldMainThread(t testing.TB, pid int) {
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
	Must(t, <-held)
}
