package proctree

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"time"
)

// countsReaped says whether a process's time includes that of its ended children.
const countsReaped = true

// Find looks up a live process. It reads the start time in the kernel's own
// ticks, because gopsutil's goes through the boot time and can jitter by a second.
func Find(pid int) (Process, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return Process{}, false
	}
	// The name comes second, in brackets, and may hold anything.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 20 || fields[0] == "Z" || fields[0] == "X" {
		return Process{}, false
	}
	field := func(n int) string { return fields[n-3] } // numbered as in proc(5)
	number := func(n int) int {
		value, _ := strconv.Atoi(field(n))
		return value
	}
	const tick = 10 * time.Millisecond // USER_HZ
	return Process{
		PID: pid, Parent: number(4), Group: number(5), Start: field(22), Stopped: field(3) == "T",
		reaped: time.Duration(number(16)+number(17)) * tick,
	}, true
}

func commandLine(p Process) ([]string, error) { return p.handle().CmdlineSlice() }
