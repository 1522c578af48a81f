//go:build !darwin

package bot

import (
	"slices"

	"github.com/shirou/gopsutil/v3/process"
)

// isStopped reports whether a signal has stopped a process.
func isStopped(pid int) bool {
	status, _ := (&process.Process{Pid: int32(pid)}).Status()
	return slices.Contains(status, process.Stop)
}
