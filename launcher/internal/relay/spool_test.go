package relay

import (
	"bytes"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A slowTerminal takes each chunk after a delay.
type slowTerminal struct {
	bytes.Buffer
	delay func() time.Duration
}

func (s *slowTerminal) Write(chunk []byte) (int, error) {
	time.Sleep(s.delay())
	return s.Buffer.Write(chunk)
}

// relay feeds output through a spool as a child's pty does, and returns how long that held the child up.
func relay(terminal *slowTerminal, output string) (held time.Duration, repaints int) {
	s, done := NewSpool(terminal, func() { repaints++ }), make(chan struct{})
	defer close(done)
	go s.Run(done)
	began := time.Now()
	rest, drained := bytes.NewBufferString(output), make(chan struct{})
	var drain func()
	drain = func() {
		for rest.Len() > 0 {
			if !s.Pass(rest.Next(ChunkSize), drain, nil) {
				return
			}
		}
		close(drained)
	}
	go drain()
	<-drained
	held = time.Since(began)
	for !s.Flush() {
		time.Sleep(time.Minute)
	}
	return held, repaints
}

func TestSlowTerminalHoldsClaudeBackAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		terminal := &slowTerminal{delay: func() time.Duration { return patience / 2 }}
		output := strings.Repeat("x", 2*maxBacklog)
		if held, repaints := relay(terminal, output); held < time.Minute || repaints != 0 || terminal.String() != output {
			t.Errorf("held for %s; %d repaints; %d bytes arrived", held, repaints, terminal.Len())
		}
	})
}

func TestSleepingTerminalHoldsClaudeForASecondAtMost(t *testing.T) {
	for size, dropped := range map[int]bool{maxBacklog / 2: false, 2 * maxBacklog: true} {
		synctest.Test(t, func(t *testing.T) {
			wakes := time.Now().Add(time.Hour)
			terminal := &slowTerminal{delay: func() time.Duration { return time.Until(wakes) }}
			output := strings.Repeat("x", size) + "\x1b[?2004h"
			held, repaints := relay(terminal, output)
			if held > patience || (terminal.String() != output) != dropped || (repaints == 1) != dropped || !strings.Contains(terminal.String(), "\x1b[?2004h") {
				t.Errorf("%d bytes: held for %s; %d repaints; %d bytes arrived", size, held, repaints, terminal.Len())
			}
		})
	}
}

func TestInterjectionWaitsForABoundary(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"한", "x", "한!x"},
		{"\x1b[3", "1m", "\x1b[31m!"},
		{"\x1b]0;ti", "tle\a", "\x1b]0;title\a!"},
		{"\x1b(", "B", "\x1b(B!"},
		{"한"[:1], "한"[1:] + "x", "한x!"},
	} {
		synctest.Test(t, func(t *testing.T) {
			terminal := &slowTerminal{delay: func() time.Duration { return 0 }}
			s, done := NewSpool(terminal, nil), make(chan struct{})
			defer close(done)
			go s.Run(done)
			s.Pass([]byte(c.before), func() {}, nil)
			s.Interject([]byte("!"))
			s.Pass([]byte(c.after), func() {}, nil)
			if s.Flush(); terminal.String() != c.want {
				t.Errorf("got %q, want %q", terminal.String(), c.want)
			}
		})
	}
}
