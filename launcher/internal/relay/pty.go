package relay

import (
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// OpenPty opens a pty whose ends Go's poller does not watch. They are used in blocking
// mode, yet the poller would wake a thread for each key and each chunk of output.
func OpenPty() (master, slave *os.File, err error) {
	polledMaster, polledSlave, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer polledMaster.Close()
	defer polledSlave.Close()
	if master, err = blockingCopy(polledMaster); err != nil {
		return nil, nil, err
	}
	if slave, err = blockingCopy(polledSlave); err != nil {
		_ = master.Close()
		return nil, nil, err
	}
	return master, slave, nil
}

// Cooked reports whether a tty collects its input in lines.
func Cooked(fd int) bool {
	settings, err := unix.IoctlGetTermios(fd, getTermios)
	return err == nil && settings.Lflag&unix.ICANON != 0
}

func blockingCopy(f *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0) // Fd sets blocking mode
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), f.Name()), nil
}
