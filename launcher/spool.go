package launcher

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// chunkSize is the most that is read from the pty, or given to the terminal, at once.
	chunkSize = 4 << 10
	// Past highWater, output comes in no faster than the terminal takes it...
	highWater = 64 << 10
	// ...unless the terminal has taken nothing for this long.
	patience = time.Second
	// Past maxBacklog the backlog is dropped, and the screen is redrawn on waking.
	maxBacklog = 8 << 20
)

// A spool stands between the pty and a terminal that may stop reading. Claude
// freezes when its output is not taken, so the spool takes it regardless.
type spool struct {
	terminal io.Writer
	repaint  func()
	relief   relief
	catchUps atomic.Uint64 // how often the terminal has had all the output

	mu      sync.Mutex
	backlog bytes.Buffer
	modes   modes
	writing bool      // a chunk is with the terminal
	since   time.Time // from this time
	dropped bool

	more chan struct{}
	took chan struct{}
}

func newSpool(terminal io.Writer, repaint func()) *spool {
	return &spool{terminal: terminal, repaint: repaint, more: make(chan struct{}, 1), took: make(chan struct{}, 1)}
}

// pass takes output from the pty, and waits as long as back-pressure calls for or
// until hurry is closed. It reports false if a successor has taken over the caller's work.
func (s *spool) pass(output []byte, successor func(), hurry <-chan struct{}) (onDuty bool) {
	if closed(hurry) || !s.claim(output) {
		if s.put(output) {
			s.pace(hurry)
		}
		return true
	}
	onDuty = s.relief.write(s.terminal, output, successor)
	s.release()
	return onDuty
}

// claim reports whether the terminal is up to date, and so leaves it to the caller to write output.
func (s *spool) claim(output []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.upToDate() {
		return false
	}
	s.modes.follow(output)
	s.writing, s.since = true, time.Now()
	return true
}

// release notes that the terminal has taken a chunk.
func (s *spool) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writing = false
	nudge(s.took)
	if s.upToDate() {
		s.catchUps.Add(1)
	} else {
		nudge(s.more)
	}
}

// put adds output without waiting, and reports whether the terminal is behind.
func (s *spool) put(output []byte) (behind bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.modes.follow(output)
	if s.backlog.Len()+len(output) > maxBacklog {
		s.backlog, s.dropped = bytes.Buffer{}, true
	}
	if !s.dropped {
		s.backlog.Write(output)
	}
	nudge(s.more)
	return s.backlog.Len() > highWater
}

// undoModes puts back whatever the output so far has left switched on.
func (s *spool) undoModes() {
	s.mu.Lock()
	undo := s.modes.undo()
	s.mu.Unlock()
	s.put(undo)
}

// pace waits for the terminal to take a chunk, and reports whether it did. It does
// not wait for a terminal that has stopped reading, nor once cancel is closed.
func (s *spool) pace(cancel <-chan struct{}) bool {
	s.mu.Lock()
	left := patience
	if s.writing {
		left -= time.Since(s.since)
	}
	s.mu.Unlock()
	if left <= 0 {
		return false
	}
	timer := time.NewTimer(left)
	defer timer.Stop()
	select {
	case <-s.took:
		return true
	case <-timer.C:
	case <-cancel:
	}
	return false
}

// flush waits until the terminal has all the output, and reports false if it
// stopped reading first.
func (s *spool) flush() bool {
	for !s.empty() {
		if !s.pace(nil) {
			return s.empty()
		}
	}
	return true
}

func (s *spool) empty() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.upToDate()
}

func (s *spool) upToDate() bool { return !s.writing && !s.dropped && s.backlog.Len() == 0 }

// run feeds the backlog to the terminal until done is closed.
func (s *spool) run(done <-chan struct{}) {
	chunk := make([]byte, chunkSize)
	for {
		n, redrawn := s.next(chunk)
		if redrawn {
			s.repaint()
		}
		if n > 0 {
			_, _ = s.terminal.Write(chunk[:n]) // a terminal that has gone takes everything
			s.release()
			continue
		}
		select {
		case <-s.more:
		case <-done:
			return
		}
	}
}

func (s *spool) next(chunk []byte) (n int, redrawn bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.writing {
		return 0, false
	}
	if redrawn = s.dropped; redrawn {
		s.backlog.Write(s.modes.redo())
		s.dropped = false
	}
	n, _ = s.backlog.Read(chunk)
	if n == 0 && s.backlog.Cap() > 4*highWater {
		s.backlog = bytes.Buffer{} // give back what a long sleep took
	}
	s.writing, s.since = n > 0, time.Now()
	return n, redrawn
}
