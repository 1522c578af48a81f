package launcher

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TCGETS
	setTermios = unix.TCSETS // takes effect at once, without waiting for output to drain
)

func discardInput(fd int) error { return unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH) }

// keepAwakeCommand holds the lock for as long as cat runs, which is until its input closes.
func keepAwakeCommand() []string {
	why := "--why=Supervising Claude Code (pid " + strconv.Itoa(os.Getpid()) + ")"
	return []string{"systemd-inhibit", "--what=idle", "--who=claude-rc", why, "cat"}
}
