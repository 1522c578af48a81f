package proctree

import (
	"encoding/binary"
	"errors"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Values of p_stat in sys/proc.h.
const (
	statStopped = 4
	statZombie  = 5
)

// countsReaped says whether a process's time includes that of its ended children.
const countsReaped = false

// Find looks up a live process with one sysctl, where gopsutil would run ps.
func Find(pid int) (Process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || int(info.Proc.P_pid) != pid || info.Proc.P_stat == statZombie {
		return Process{}, false
	}
	return Process{
		PID: pid, Parent: int(info.Eproc.Ppid), Group: int(info.Eproc.Pgid),
		Start:   time.Unix(info.Proc.P_starttime.Sec, 0).UTC().Format(time.ANSIC),
		Stopped: info.Proc.P_stat == statStopped,
	}, true
}

// commandLine keeps the arguments apart. gopsutil splits the output of ps at
// spaces, which would take a prompt that mentions an option for the option.
func commandLine(p Process) ([]string, error) {
	raw, err := unix.SysctlRaw("kern.procargs2", p.PID)
	if err != nil {
		return nil, err
	}
	if len(raw) < 4 {
		return nil, errors.New("no arguments")
	}
	// The count, the executable's path, padding, the arguments, the environment.
	count := int(binary.NativeEndian.Uint32(raw))
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	args := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return args[:min(count, len(args))], nil
}
