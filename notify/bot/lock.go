package bot

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"claude-rc/notify"
)

const (
	// lockInterval is how often a process that waits looks at the lock. One that polls in place of
	// a stopped one must make way soon. Any other poller has only to notice that the file was deleted.
	lockInterval       = 3 * time.Second
	holderInterval     = 15 * time.Second
	substituteInterval = time.Second / 4
	// handoverTime is how long a poller waits for its substitute to make way.
	handoverTime = 3 * time.Second
	// maxRanks is one more than the number of stopped pollers that can be passed over.
	maxRanks = 32
)

// A PollLock is the right to poll one bot: Telegram ends a poll when a second begins.
//
// It is a row of POSIX locks, which the kernel frees when a holder dies, and whose
// holders it can name. The poller is the first holder in the row that is not stopped.
// Nothing is taken from a stopped one: a substitute holds the next rank until it runs
// again. The first release knows only rank 0, so it too is passed over and made way for.
//
// Closing any descriptor of a file drops its lock, so a process must use only one
// PollLock for a bot.
type PollLock struct {
	base string // the start of the names of this bot's files

	mu    sync.Mutex
	files [maxRanks]*os.File
	held  *os.File // one of files, or nil
}

// Seat is the earlier name of [PollLock].
type Seat = PollLock

// NewPollLock returns the lock of the bot with the given token. Its files are in dir.
func NewPollLock(dir, token string) *PollLock {
	return &PollLock{base: filepath.Join(dir, "telegram-"+notify.Fingerprint(token))}
}

// NewSeat is the earlier name of [NewPollLock].
func NewSeat(dir, token string) *Seat { return NewPollLock(dir, token) }

func (l *PollLock) dir() string { return filepath.Dir(l.base) }

func (l *PollLock) path(rank int) string {
	if rank == 0 {
		return l.base + ".lock"
	}
	return l.base + ".lock" + strconv.Itoa(rank)
}

// file returns the open file of a rank, or nil. One that has been deleted is let go.
func (l *PollLock) file(rank int, create bool) *os.File {
	current, err := os.Stat(l.path(rank))
	if file := l.files[rank]; file != nil {
		if open, _ := file.Stat(); os.SameFile(open, current) {
			return file
		}
		if l.held == file {
			l.held = nil
		}
		_ = file.Close()
		l.files[rank] = nil
	}
	if err == nil || create && os.MkdirAll(l.dir(), 0o700) == nil {
		l.files[rank], _ = os.OpenFile(l.path(rank), os.O_CREATE|os.O_RDWR, 0o600)
	}
	return l.files[rank]
}

// holderOf returns the pid that holds a rank, and whether any does.
func (l *PollLock) holderOf(rank int) (pid int, held bool) {
	file := l.file(rank, false)
	if file == nil {
		return 0, false
	}
	if file == l.held {
		return os.Getpid(), true
	}
	region := unix.Flock_t{Type: unix.F_WRLCK}
	if unix.FcntlFlock(file.Fd(), unix.F_GETLK, &region) != nil || region.Type == unix.F_UNLCK {
		return 0, false
	}
	return int(region.Pid), true
}

// first returns the first rank that no stopped process holds.
func (l *PollLock) first() (rank, pid int, held bool) {
	for ; ; rank++ {
		if pid, held = l.holderOf(rank); !held || pid == os.Getpid() || rank == maxRanks-1 || !isStopped(pid) {
			return rank, pid, held
		}
	}
}

// try takes the right to poll if that is free, and gives it up if it has passed to
// another process. It reports whether this process has it, and as a substitute.
func (l *PollLock) try() (ours, substitute bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	rank, pid, held := l.first()
	if held && pid == os.Getpid() {
		return true, rank > 0
	}
	l.unlock()
	if held {
		return false, false
	}
	file := l.file(rank, true)
	if file == nil || unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}) != nil {
		return false, false
	}
	l.held = file
	l.noteHandover()
	return true, rank > 0
}

// awaitTurn reports whether this process may begin a poll, once any substitute has made way.
func (l *PollLock) awaitTurn(ctx context.Context) bool {
	for began := time.Now(); ; {
		if ours, _ := l.try(); !ours {
			return false
		} else if !l.hasSubstitute() || time.Since(began) > handoverTime {
			return true
		} else if !sleep(ctx, substituteInterval/4) {
			return false
		}
	}
}

func (l *PollLock) hasSubstitute() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	rank, _, _ := l.first()
	for rank++; rank < maxRanks && l.file(rank, false) != nil; rank++ {
		if pid, held := l.holderOf(rank); held && !isStopped(pid) {
			return true
		}
	}
	return false
}

// noteHandover sets the time of rank 0's file, which works on a full disk too.
func (l *PollLock) noteHandover() {
	now := time.Now()
	_ = os.Chtimes(l.path(0), now, now) // at worst, a conflict is reported that was our own
}

// handedOverSince reports whether one of our own processes can have ended a poll that began at the given time.
func (l *PollLock) handedOverSince(began time.Time) bool {
	info, err := os.Stat(l.path(0))
	return err != nil || info.ModTime().After(began) && !info.ModTime().After(time.Now())
}

func (l *PollLock) unlock() {
	if l.held != nil {
		_ = unix.FcntlFlock(l.held.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_UNLCK})
		l.held = nil
	}
}

func (l *PollLock) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unlock()
}

// Close gives up the lock and closes its files.
func (l *PollLock) Close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, file := range l.files {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	l.files, l.held = [maxRanks]*os.File{}, nil
	return err
}

// Holder returns the pid of the poller, or 0 if there is none.
func (l *PollLock) Holder() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, pid, _ := l.first()
	return pid
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
