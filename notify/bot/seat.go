package bot

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"claude-rc/notify"
)

// seatRetry is how often a process that is not polling asks for the seat.
const seatRetry = 2 * time.Second

// A Seat is the right to poll one bot: Telegram ends a poll when a second begins.
// It is a POSIX lock, so the kernel frees it when its holder dies and can say who
// that is. Closing any descriptor of the file would drop it, so there must be only
// one Seat for a bot in a process.
type Seat struct {
	base string // the start of the names of this bot's files

	mu   sync.Mutex
	file *os.File
	held bool
}

// NewSeat returns the seat of the bot with the given token. Its files are in dir.
func NewSeat(dir, token string) *Seat {
	return &Seat{base: filepath.Join(dir, "telegram-"+notify.Fingerprint(token))}
}

func (s *Seat) lock(command int, kind int16) (unix.Flock_t, error) {
	region := unix.Flock_t{Type: kind}
	if s.file == nil {
		file, err := os.OpenFile(s.base+".lock", os.O_CREATE|os.O_RDWR, 0o600)
		if err != nil {
			return region, err
		}
		s.file = file
	}
	err := unix.FcntlFlock(s.file.Fd(), command, &region)
	return region, err
}

func (s *Seat) set(kind int16) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.lock(unix.F_SETLK, kind)
	s.held = err == nil && kind == unix.F_WRLCK
	return s.held
}

// take waits for the seat, and reports false if ctx is done first.
func (s *Seat) take(ctx context.Context) bool {
	for !s.set(unix.F_WRLCK) {
		if !sleep(ctx, seatRetry) {
			return false
		}
	}
	return true
}

func (s *Seat) leave() { s.set(unix.F_UNLCK) }

// Close gives up the seat for good.
func (s *Seat) Close() error { return s.file.Close() }

// Holder returns the pid of the poller, or 0 if there is none.
func (s *Seat) Holder() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held {
		return os.Getpid()
	}
	region, err := s.lock(unix.F_GETLK, unix.F_WRLCK)
	if err != nil || region.Type == unix.F_UNLCK {
		return 0
	}
	return int(region.Pid)
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
