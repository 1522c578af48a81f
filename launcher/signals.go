package launcher

import (
	"os/signal"
	"syscall"
	"time"
)

// notifySignals leaves SIGTSTP alone: once Go has handled it, it never stops us again.
func (l *Launcher) notifySignals() {
	signal.Notify(l.signals, syscall.SIGWINCH, syscall.SIGCONT, syscall.SIGTERM, syscall.SIGQUIT)
	for _, sig := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if !signal.Ignored(sig) { // as under nohup
			signal.Notify(l.signals, sig)
		}
	}
}

func (l *Launcher) handleSignals() {
	defer signal.Stop(l.signals)
	for {
		select {
		case sig := <-l.signals:
			l.signalled(sig.(syscall.Signal))
		case c := <-l.ctrlZ:
			if c.turnsCooked() {
				l.suspend(c)
			}
		case <-l.done:
			return
		}
	}
}

func (l *Launcher) signalled(sig syscall.Signal) {
	switch sig {
	case syscall.SIGCONT:
		l.terminal.MakeRaw() // the shell set its own modes while we were stopped
		l.resize()
	case syscall.SIGWINCH:
		l.resize()
	default:
		l.quitting.Store(true)
		l.emit(Quit{sig})
	}
}

func (l *Launcher) resize() {
	if c := l.child.Load(); c != nil {
		size := l.terminal.Size()
		c.display.resize(size)
		c.setSize(size)
	}
}

// turnsCooked reports whether Claude took Ctrl-Z as an order to suspend. Its own
// SIGTSTP shows nowhere, because the kernel discards it for a session leader.
func (c *child) turnsCooked() bool {
	const limit, step = time.Second, 10 * time.Millisecond
	for range limit / step {
		time.Sleep(step)
		if c.cooked() {
			time.Sleep(5 * step) // Claude prints a notice after it has changed the mode.
			return true
		}
	}
	return false
}

// suspend stops Claude and then this job, and returns after fg.
func (l *Launcher) suspend(c *child) {
	c.signalGroup(syscall.SIGSTOP)
	if l.config.Pause != nil {
		defer l.config.Pause()()
	}
	l.spool.Flush()
	l.terminal.Restore()

	_ = syscall.Kill(0, syscall.SIGTSTP)
	// The stop may reach this thread a moment later. Without a job-control shell
	// above us it never comes, and we carry on at once.
	time.Sleep(100 * time.Millisecond)

	l.terminal.MakeRaw()
	l.resize()
	c.signalGroup(syscall.SIGCONT)
}
