// Package relay moves bytes between a pty and the user's terminal, so that neither
// side can freeze the other.
package relay

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"claude-rc/launcher/internal/escape"
)

const (
	// ChunkSize is the most that is read from the pty, or given to the terminal, at once.
	ChunkSize = 4 << 10
	// Past highWater, output comes in no faster than the terminal takes it.
	highWater = 64 << 10
	// A terminal that has taken nothing for as long as patience no longer holds output back.
	patience = time.Second
	// Past maxBacklog the backlog is dropped, and the screen is redrawn on waking.
	maxBacklog = 8 << 20
)

// A Spool stands between the pty and a terminal that may stop reading. Claude
// freezes when its output is not taken, so the spool takes it regardless.
type Spool struct {
	terminal io.Writer
	repaint  func()
	direct   Handover
	catchUps atomic.Uint64

	mu       sync.Mutex
	backlog  bytes.Buffer
	settings escape.Settings
	writing  bool      // The terminal is being given a chunk.
	since    time.Time // That write began at this time.
	aside    []byte    // our own output, which waits for a boundary in Claude's
	dropped  bool

	more chan struct{}
	took chan struct{}
}

// NewSpool returns a spool that calls repaint when it has had to drop output.
func NewSpool(terminal io.Writer, repaint func()) *Spool {
	return &Spool{terminal: terminal, repaint: repaint, more: make(chan struct{}, 1), took: make(chan struct{}, 1)}
}

// Pass takes output from the pty, and waits as long as back-pressure calls for or
// until hurry is closed. Its result and successor are as for [Handover.Write].
func (s *Spool) Pass(output []byte, successor func(), hurry <-chan struct{}) (stillReader bool) {
	if Closed(hurry) || !s.claim(output) {
		if s.Put(output) {
			s.pace(hurry)
		}
		return true
	}
	stillReader = s.direct.Write(s.terminal, output, successor)
	s.release()
	return stillReader
}

// CatchUps counts the times that the terminal has had all the output.
func (s *Spool) CatchUps() uint64 { return s.catchUps.Load() }

// claim reports whether the terminal is up to date, and so leaves it to the caller to write output.
func (s *Spool) claim(output []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.upToDate() {
		return false
	}
	s.settings.Follow(output)
	s.writing, s.since = true, time.Now()
	s.addAside()
	return true
}

// release notes that the terminal has taken a chunk.
func (s *Spool) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writing = false
	Wake(s.took)
	if s.upToDate() {
		s.catchUps.Add(1)
	} else {
		Wake(s.more)
	}
}

// Put adds output without waiting, and reports whether the terminal is behind.
func (s *Spool) Put(output []byte) (behind bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settings.Follow(output)
	if s.backlog.Len()+len(output) > maxBacklog {
		s.backlog, s.dropped = bytes.Buffer{}, true
	}
	if !s.dropped {
		s.backlog.Write(output)
	}
	s.addAside()
	Wake(s.more)
	return s.backlog.Len() > highWater
}

// Interject adds output of our own, which must change no setting, at the next place
// that is outside Claude's characters and sequences. It replaces any that still waits.
func (s *Spool) Interject(output []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.aside = output
	s.addAside()
}

func (s *Spool) addAside() {
	if s.aside != nil && !s.dropped && s.settings.AtBoundary() {
		s.backlog.Write(s.aside)
		s.aside = nil
		Wake(s.more)
	}
}

// UndoSettings puts back whatever the output so far has left switched on.
func (s *Spool) UndoSettings() {
	s.mu.Lock()
	undo := s.settings.Undo()
	s.mu.Unlock()
	s.Put(undo)
}

// pace waits for the terminal to take a chunk, and reports whether it did. It does
// not wait for a terminal that has stopped reading, nor once cancel is closed.
func (s *Spool) pace(cancel <-chan struct{}) bool {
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

// Flush waits until the terminal has all the output, and reports false if it
// stopped reading first.
func (s *Spool) Flush() bool {
	for !s.empty() {
		if !s.pace(nil) {
			return s.empty()
		}
	}
	return true
}

func (s *Spool) empty() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.upToDate()
}

func (s *Spool) upToDate() bool { return !s.writing && !s.dropped && s.backlog.Len() == 0 }

// Run feeds the backlog to the terminal until done is closed.
func (s *Spool) Run(done <-chan struct{}) {
	chunk := make([]byte, ChunkSize)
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

func (s *Spool) next(chunk []byte) (n int, redrawn bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.writing {
		return 0, false
	}
	if redrawn = s.dropped; redrawn {
		s.backlog.Write(s.settings.Redo())
		s.dropped = false
	}
	n, _ = s.backlog.Read(chunk)
	if n == 0 && s.backlog.Cap() > 4*highWater {
		s.backlog = bytes.Buffer{} // give back what a long sleep took
	}
	s.writing, s.since = n > 0, time.Now()
	return n, redrawn
}
