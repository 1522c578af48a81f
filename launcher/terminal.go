package launcher

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// terminal is the user's tab, or the lack of one.
type terminal struct {
	screen   io.Writer
	keyboard *os.File // nil without a terminal
	in, out  int
	original *unix.Termios
}

func openTerminal(stdin, stdout *os.File) *terminal {
	t := &terminal{screen: io.Discard, in: int(stdin.Fd()), out: int(stdout.Fd())}
	if !term.IsTerminal(t.out) {
		return t
	}
	t.screen = stdout
	if original, err := unix.IoctlGetTermios(t.in, getTermios); err == nil {
		t.keyboard, t.original = stdin, original
	}
	return t
}

// The methods below ignore errors: a terminal that has vanished is an ordinary
// event, and SIGHUP tells of it.

func (t *terminal) makeRaw() {
	if t.keyboard != nil {
		_, _ = term.MakeRaw(t.in)
	}
}

func (t *terminal) restore() { t.copySettingsTo(t.in) }

// copySettingsTo gives a tty the user's own erase key, UTF-8 flag and so on.
func (t *terminal) copySettingsTo(fd int) {
	if t.keyboard != nil {
		_ = unix.IoctlSetTermios(fd, setTermios, t.original)
	}
}

func (t *terminal) discardInput() {
	if t.keyboard != nil {
		_ = discardInput(t.in)
	}
}

func (t *terminal) size() unix.Winsize {
	size, err := unix.IoctlGetWinsize(t.out, unix.TIOCGWINSZ)
	if err != nil || size.Col == 0 || size.Row == 0 {
		return unix.Winsize{Col: 80, Row: 40}
	}
	return *size
}
