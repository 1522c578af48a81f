package relay

import (
	"io"

	"golang.org/x/sys/unix"

	"claude-rc/launcher/internal/escape"
)

// Identity returns the terminal's device number and the settings that it was opened
// with. It reports false without a terminal, and for a job in the background.
func (t *Terminal) Identity() (device uint64, settings unix.Termios, ok bool) {
	var stat unix.Stat_t
	if t.Keyboard == nil || unix.Fstat(t.in, &stat) != nil {
		return 0, settings, false
	}
	foreground, err := unix.IoctlGetInt(t.in, unix.TIOCGPGRP)
	return uint64(stat.Rdev), *t.original, err != nil || foreground == unix.Getpgrp() //nolint:unconvert,nolintlint // it is narrower on macOS
}

// Repair undoes what a killed program has left on the terminal, given the settings that it had found.
// Most shells have put the settings back themselves, and the user may have changed them since.
func (t *Terminal) Repair(settings unix.Termios) {
	if t.original.Lflag&(unix.ICANON|unix.ISIG) == 0 {
		t.original = &settings
		t.Restore()
		t.DiscardInput() // It holds reports of the mouse.
	}
	_, _ = io.WriteString(t.Screen, escape.Reset)
}
