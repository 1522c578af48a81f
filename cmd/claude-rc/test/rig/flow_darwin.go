package rig

import "golang.org/x/sys/unix"

// setFlow is tcflow(3) for output.
func setFlow(fd int, on bool) error {
	if on {
		return unix.IoctlSetInt(fd, unix.TIOCSTART, 0)
	}
	return unix.IoctlSetInt(fd, unix.TIOCSTOP, 0)
}
