package proctree

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// A Trial is one way of reading processes, tried where the right answer is known.
type Trial struct {
	Name string
	Err  error
}

// SelfTest tries each reading that differs between systems, on this process and on a
// child of its own. It writes one temporary file in a folder, which should be on a disk.
func SelfTest(dir string) []Trial {
	self, found := Find(os.Getpid())
	if !found {
		return []Trial{{"own process", errors.New("not found")}}
	}
	return []Trial{
		{"arguments", expect(slices.Equal(self.Args(), os.Args), "they differ")},
		{"environment", tryEnvironment(self)},
		{"processor time", tryProcessorTime(self)},
		{"open files and disk writes", tryFile(self, dir)},
		{"finding, stopping and ending a child", tryChild(self)},
	}
}

func expect(met bool, format string, args ...any) error {
	if met {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func tryEnvironment(self Process) error {
	home, err := self.Getenv("HOME")
	return errors.Join(err, expect(home == os.Getenv("HOME"), "HOME differs"))
}

// tryProcessorTime compares our reading with getrusage, which finds a wrong unit or offset.
func tryProcessorTime(self Process) error {
	const enough = 200 * time.Millisecond // The kernel may count in steps of 10 ms.
	var used time.Duration
	for used < enough {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			return err
		}
		used = time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	read, err := readUsage(self)
	return errors.Join(err, expect(used/2 < read.own && read.own < 2*used, "read %s where %s was used", read.own, used))
}

func tryFile(self Process, dir string) error {
	file, err := os.CreateTemp(dir, "trial")
	if err != nil {
		return errors.New("cannot make a file")
	}
	defer os.Remove(file.Name())
	defer file.Close()

	before, _ := readUsage(self) // A failure shows in the second reading.
	if _, err := file.Write(make([]byte, 1<<20)); err != nil || file.Sync() != nil {
		return errors.New("cannot write a file")
	}
	after, usageErr := readUsage(self)
	path, pathErr := self.File(int(file.Fd()))
	named, _ := os.Stat(path)
	opened, _ := file.Stat()
	return errors.Join(usageErr, pathErr,
		expect(after.written > before.written, "a write was not counted"),
		expect(os.SameFile(named, opened), "the path is that of another file"))
}

func tryChild(self Process) error {
	cmd := exec.Command("/bin/sleep", "60")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() {
		_ = cmd.Process.Kill() // It has ended already, unless the trial has failed.
		_ = cmd.Wait()
	}()

	members := New(self).Refresh()
	i := slices.IndexFunc(members, func(p Process) bool { return p.PID == cmd.Process.Pid })
	if i < 0 {
		return errors.New("it is not in the tree")
	}
	var status syscall.WaitStatus
	members[i].signal(syscall.SIGSTOP)
	if _, err := syscall.Wait4(cmd.Process.Pid, &status, syscall.WUNTRACED, nil); err != nil {
		return err
	}
	child, _ := members[i].Current()
	New(members[i]).End(time.Second)
	return errors.Join(expect(child.Stopped, "it is not seen to be stopped"), expect(!members[i].Alive(), "it has not ended"))
}
