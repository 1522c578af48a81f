package launcher

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"claude-rc/launcher/proctree"
)

// A child is one run of Claude, on a pty of its own: macOS revokes a terminal
// when its session leader exits.
type child struct {
	run      int
	cmd      *exec.Cmd
	tree     *proctree.Tree
	terminal *terminal
	record   *record // nil unless the screen may be asked for

	master *os.File
	slave  *os.File // held until the child is reaped, or macOS loses its last output

	input     chan []byte
	unwritten atomic.Int32 // reads of the keyboard that are queued or being written
	relief    relief
	output    atomic.Uint64
	drawnAt   atomic.Uint64 // the spool's catch-ups before the first output
	editors   editors
	drew      chan struct{}   // tells a probe of output
	stirred   chan<- struct{} // and the launcher's caller
	resizing  sync.Mutex      // held for the length of a probe

	stop    chan struct{}
	reaped  chan struct{}
	drained chan struct{}
	retired atomic.Bool // what still comes from the pty is a leftover's
}

// inputQueue is how many reads of the keyboard wait for a Claude that is not reading.
const inputQueue = 1024

func startChild(run int, cmd *exec.Cmd, t *terminal) (*child, error) {
	master, slave, err := openPty()
	if err != nil {
		return nil, fmt.Errorf("cannot open a pty: %w", err)
	}
	c := &child{
		run: run, cmd: cmd, terminal: t, master: master, slave: slave,
		input: make(chan []byte, inputQueue), drew: make(chan struct{}, 1),
		stop: make(chan struct{}, 1), reaped: make(chan struct{}), drained: make(chan struct{}),
	}
	c.control(t.copySettingsTo)
	c.setSize(t.size())

	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start Claude Code: %w", err), master.Close(), slave.Close())
	}
	root, _ := proctree.Find(cmd.Process.Pid) // if it has ended already, the tree is empty
	c.tree = proctree.New(root)
	return c, nil
}

// control runs an ioctl on the pty, unless that has been closed.
func (c *child) control(do func(fd int)) {
	if conn, err := c.slave.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { do(int(fd)) })
	}
}

func (c *child) setSize(size unix.Winsize) {
	c.control(func(fd int) { _ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &size) })
}

func (c *child) cooked() (cooked bool) {
	c.control(func(fd int) {
		settings, err := unix.IoctlGetTermios(fd, getTermios)
		cooked = err == nil && settings.Lflag&unix.ICANON != 0
	})
	return cooked
}

// signalGroup does nothing once the group's number could be another's.
func (c *child) signalGroup(sig syscall.Signal) {
	if !closed(c.reaped) {
		_ = syscall.Kill(-c.cmd.Process.Pid, sig)
	}
}

// probe makes Claude repaint. A bare SIGWINCH draws nothing, and neither may a
// change that is undone at once, so the narrower size is held until output comes.
func (c *child) probe(hold time.Duration) {
	c.resizing.Lock()
	defer c.resizing.Unlock()
	narrower := c.terminal.size()
	narrower.Col = max(narrower.Col, 2) - 1
	select {
	case <-c.drew:
	default:
	}
	c.setSize(narrower)
	select {
	case <-c.drew:
	case <-c.reaped:
	case <-time.After(hold):
	}
	c.setSize(c.terminal.size())
}

func (c *child) relayOutput(to *spool) {
	chunk, successor := make([]byte, chunkSize), func() { c.relayOutput(to) }
	for onDuty := true; onDuty; {
		n, err := c.master.Read(chunk)
		if err != nil || c.retired.Load() { // the end is EIO on Linux and EOF on macOS
			close(c.drained)
			return
		}
		c.record.add(chunk[:n])
		if c.output.Load() == 0 {
			c.drawnAt.Store(to.catchUps.Load())
		}
		c.output.Add(uint64(n))
		nudge(c.drew)
		nudge(c.stirred)
		onDuty = to.pass(chunk[:n], successor, c.reaped)
	}
}

// onScreen reports whether the terminal has caught up since this run first drew.
func (c *child) onScreen(s *spool) bool {
	return c.output.Load() > 0 && s.catchUps.Load() > c.drawnAt.Load()
}

// send gives Claude some input. It reports false if a successor has taken over the caller's work.
func (c *child) send(typed []byte, successor func()) (onDuty bool) {
	if c.unwritten.Add(1) == 1 {
		defer c.unwritten.Add(-1)
		return c.relief.write(c.master, typed, successor)
	}
	select {
	case c.input <- slices.Clone(typed):
	case <-c.reaped:
	}
	return true
}

// relayInput writes the input that had to queue.
func (c *child) relayInput() {
	for {
		select {
		case typed := <-c.input:
			_, _ = c.master.Write(typed) // fails only once Claude has gone
			c.unwritten.Add(-1)
		case <-c.reaped:
			return
		}
	}
}

// drainWait bounds the wait for the pty's end, which a daemon that holds it open puts off.
const drainWait = 500 * time.Millisecond

// wait returns when the child has ended, by itself or on a stop, and nothing of it is left.
func (c *child) wait(grace time.Duration) Exited {
	go func() {
		_ = c.cmd.Wait() // the status is read below
		close(c.reaped)
	}()

	exit := Exited{Run: c.run}
	select {
	case <-c.stop:
		exit.Asked, exit.Forced = true, c.tree.End(grace)
		<-c.reaped
	case <-c.reaped:
	}
	exit.Status = exitStatus(c.cmd.ProcessState)
	if !exit.Asked && exit.Status != 0 {
		c.tree.End(grace)
	}

	_ = c.slave.Close()
	select {
	case <-c.drained:
	case <-time.After(drainWait):
		c.retired.Store(true)
	}
	_ = c.master.Close()
	return exit
}

func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalBase + int(status.Signal())
	}
	return state.ExitCode()
}
