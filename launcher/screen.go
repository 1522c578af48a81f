package launcher

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/vt"
)

const (
	// maxRecord is how much recent output is kept for rendering the screen.
	maxRecord = 512 << 10
	// The screen has settled once there has been no output for settleTime.
	settleTime  = 150 * time.Millisecond
	repaintHold = time.Second
)

// A record keeps recent output as it came. The relay pays one copy for it, and
// nothing is interpreted until someone asks for the screen.
type record struct {
	mu     sync.Mutex
	output []byte
	cut    bool // the start has been dropped since Claude last repainted for us
}

func (r *record) add(output []byte) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.output)+len(output) > maxRecord {
		r.output, r.cut = slices.Delete(r.output, 0, maxRecord/2), true
	}
	r.output = append(r.output, output...)
}

func (r *record) takeCut() (cut bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	cut, r.cut = r.cut, false
	return cut
}

func (r *record) bytes() []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.output)
}

// Screen returns what the terminal shows, as lines of plain text. It can take a
// second or two, since it lets the screen settle first.
func (l *Launcher) Screen(run int) (string, error) {
	c := l.current(run)
	if c == nil || c.record == nil {
		return "", errors.New("there is no screen: Claude is not running")
	}
	// Claude draws only what changes, so a record that lacks its start needs a full repaint.
	if c.record.takeCut() {
		c.probe(repaintHold)
	}
	c.settle()
	size := l.terminal.size()
	return Render(c.record.bytes(), int(size.Col), int(size.Row)), nil
}

// settle waits for a pause in the output, but not for one that a spinner never makes.
func (c *child) settle() {
	for range 4 {
		before := c.output.Load()
		if time.Sleep(settleTime); c.output.Load() == before {
			break
		}
	}
	c.resizing.Lock() // a probe must not be holding the pty at another size
	defer c.resizing.Unlock()
}

// systemCommand matches what sets the window's title and the like. The emulator
// ends one at the byte 0x9c, which is inside the ✳ of Claude's title, and would
// print the rest over the dialog.
var systemCommand = regexp.MustCompile(`\x1b\][^\x07\x1b]*(\x07|\x1b\\)?`)

// Render returns what a terminal of the given size shows after some output.
func Render(output []byte, columns, rows int) string {
	screen := vt.NewEmulator(columns, rows)
	// It answers the queries in the output, and blocks until the answers are read.
	answers := make(chan struct{})
	go func() {
		defer close(answers)
		_, _ = io.Copy(io.Discard, screen)
	}()
	_, _ = screen.Write(systemCommand.ReplaceAll(output, nil))
	if pipe, ok := screen.InputPipe().(io.Closer); ok {
		_ = pipe.Close()
		<-answers
	}

	lines := strings.Split(screen.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \r\u00a0")
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}
