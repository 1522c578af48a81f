package relay

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Terminal is the user's tab, or the lack of one.
type Terminal struct {
	Screen   io.Writer
	Keyboard *os.File // nil without a terminal
	in, out  int
	original *unix.Termios
}

// OpenTerminal notes the settings of the terminal, and changes nothing.
func OpenTerminal(stdin, stdout *os.File) *Terminal {
	t := &Terminal{Screen: io.Discard, in: int(stdin.Fd()), out: int(stdout.Fd())}
	if !term.IsTerminal(t.out) {
		return t
	}
	t.Screen = stdout
	if original, err := unix.IoctlGetTermios(t.in, getTermios); err == nil {
		t.Keyboard, t.original = stdin, original
	}
	return t
}

// The methods below ignore errors: a terminal that has vanished is an ordinary
// event, and SIGHUP tells of it.

// MakeRaw has every key passed on as it is typed.
func (t *Terminal) MakeRaw() {
	if t.Keyboard != nil {
		_, _ = term.MakeRaw(t.in)
	}
}

// Restore undoes MakeRaw.
func (t *Terminal) Restore() { t.CopySettingsTo(t.in) }

// CopySettingsTo gives a tty the user's own erase key, UTF-8 flag and so on.
func (t *Terminal) CopySettingsTo(fd int) {
	if t.Keyboard != nil {
		_ = unix.IoctlSetTermios(fd, setTermios, t.original)
	}
}

// DiscardInput drops the keys that have been typed and not yet read.
func (t *Terminal) DiscardInput() {
	if t.Keyboard != nil {
		_ = discardInput(t.in)
	}
}

// Size returns the terminal's size, or a usual one if it has none.
func (t *Terminal) Size() unix.Winsize {
	size, err := unix.IoctlGetWinsize(t.out, unix.TIOCGWINSZ)
	if err != nil || size.Col == 0 || size.Row == 0 {
		return unix.Winsize{Col: 80, Row: 40}
	}
	return *size
}
