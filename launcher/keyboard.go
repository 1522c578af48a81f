package launcher

import (
	"bytes"
	"time"
)

// readKeyboard relays the user's input until the terminal goes away.
func (l *Launcher) readKeyboard() {
	if l.terminal.keyboard == nil {
		return
	}
	chunk := make([]byte, chunkSize)
	for onDuty := true; onDuty; {
		n, err := l.terminal.keyboard.Read(chunk)
		if err != nil {
			return
		}
		now := time.Now()
		found := l.keys.read(now, chunk[:n])

		switch c := l.child.Load(); {
		case c == nil:
			if found.typed {
				l.emit(KeyPressed{Interrupt: bytes.ContainsAny(chunk[:n], "\x03\x04")})
			}
		case c.run > 1 && !c.onScreen(l.spool) && string(chunk[:n]) != "\x03":
			// The screen still shows the dead child, so this was meant for that one.
			// Ctrl-C approves nothing, and is the way out of a start that hangs.
		default:
			if found.typed {
				l.lastKey.Store(&now)
			}
			if found.edit {
				c.editors.expect(c.tree, c.cmd.Process.Pid)
			}
			onDuty = c.send(chunk[:n], l.readKeyboard)
			if found.suspend {
				select {
				case l.ctrlZ <- c:
				default:
				}
			}
		}
	}
}

// Key is a key that can be pressed from afar.
type Key string

var keyBytes = map[Key]string{
	"esc": "\x1b", "enter": "\r", "up": "\x1b[A", "down": "\x1b[B", "tab": "\t",
	"1": "1", "2": "2", "3": "3", "4": "4",
}

// Press types one key into a run on the user's behalf, and reports whether it
// did. Nothing but these few keys can be sent.
func (l *Launcher) Press(run int, key Key) bool {
	c, typed := l.current(run), keyBytes[key]
	// Behind input that Claude has not taken, the key would reach some later screen.
	if c == nil || typed == "" || !c.unwritten.CompareAndSwap(0, 1) {
		return false
	}
	l.lastKey.Store(new(time.Now()))
	c.input <- []byte(typed)
	return true
}
