package launcher

import (
	"os"
	"strconv"
)

// keepAwakeCommand holds the lock for as long as cat runs, which is until its input closes.
func keepAwakeCommand() []string {
	why := "--why=Supervising Claude Code (pid " + strconv.Itoa(os.Getpid()) + ")"
	return []string{"systemd-inhibit", "--what=idle", "--who=claude-rc", why, "cat"}
}
