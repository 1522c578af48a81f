package relay

import (
	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TIOCGETA
	setTermios = unix.TIOCSETA // takes effect at once, without waiting for output to drain
)

func discardInput(fd int) error {
	const readQueue = 1 // FREAD
	return unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, readQueue)
}
