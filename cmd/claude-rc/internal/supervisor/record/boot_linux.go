package record

import (
	"os"
	"strings"
)

func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // Without it, the pid and the start must do.
	return strings.TrimSpace(string(id))
}
