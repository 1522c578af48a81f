package launcher

import (
	"os"
	"strconv"
)

func keepAwakeCommand() []string {
	return []string{"caffeinate", "-i", "-w", strconv.Itoa(os.Getpid())}
}
