package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"golang.org/x/term"
)

const (
	modesOn  = "\x1b[?1049h\x1b[?1000h\x1b[?1002h\x1b[?1003h\x1b[?1006h\x1b[?1004h\x1b[?2004h\x1b[?2031h\x1b[?25l\x1b[>1u\x1b[>4;2m"
	modesOff = "\x1b[>4m\x1b[<u\x1b[?1006l\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?1004l\x1b[?2004l\x1b[?2031l\x1b[?25h\x1b[?1049l"
)

type screen struct {
	cooked    *term.State // set while the terminal is raw
	suspended bool
	columns   int
	lines     []string
	footer    string // the dialog or the spinner
	draft     string
}

func (s *screen) enter() {
	state, err := term.MakeRaw(0)
	if err != nil {
		fmt.Fprintln(os.Stderr, "no terminal: print mode")
		os.Exit(1)
	}
	s.cooked = state
	fmt.Print(modesOn)
}

func (s *screen) leave() {
	if s.cooked != nil {
		fmt.Print(modesOff)
		_ = term.Restore(0, s.cooked) // the terminal may have gone
		s.cooked = nil
	}
}

func (c *claude) print(line string) {
	const kept = 12
	c.lines = append(c.lines[max(0, len(c.lines)-kept):], line)
	c.draw()
}

var modeLines = map[string]string{
	"default": "⏸ manual mode on", "plan": "⏸ plan mode on", "acceptEdits": "⏵⏵ accept edits on",
	"auto": "⏵⏵ auto mode on", "dontAsk": "⏵⏵ don't ask on", "bypassPermissions": "⏵⏵ bypass permissions on",
}

// draw shows the input box and the mode, unless a dialog takes their place.
func (c *claude) draw() {
	if c.cooked == nil {
		return
	}
	c.columns, _, _ = term.GetSize(0)
	rule := strings.Repeat("─", c.columns)
	bottom := []string{c.footer, rule, "❯ " + c.draft, rule, "  " + modeLines[c.mode]}
	if c.status == "waiting" {
		bottom = []string{rule, c.footer}
	}
	text := fmt.Sprintf("%s\n%s\n  [%d columns]", strings.Join(c.lines, "\n"), strings.Join(bottom, "\n"), c.columns)
	fmt.Print("\x1b[H\x1b[2J" + strings.ReplaceAll(text, "\n", "\r\n"))
}

// resized draws nothing for a bare SIGWINCH.
func (c *claude) resized() {
	if columns, _, _ := term.GetSize(0); columns != c.columns {
		c.draw()
	}
}

func (c *claude) cycleMode() {
	switch {
	case c.mode == "default":
		c.mode = "acceptEdits"
	case c.mode == "acceptEdits":
		c.mode = "plan"
	case c.mode == "plan" && c.options.allowsBypass():
		c.mode = "bypassPermissions"
	default:
		c.mode = "default"
	}
	c.print("Mode: " + c.mode)
}

func (c *claude) readKeys() {
	for chunk := make([]byte, 4096); ; {
		n, err := os.Stdin.Read(chunk)
		if err != nil {
			return
		}
		c.mu.Lock()
		c.log("keys", string(chunk[:n]))
		if keys := string(chunk[:n]); keys[0] == '\x1b' {
			c.key(keys)
		} else {
			for _, key := range keys {
				c.key(string(key))
			}
		}
		c.mu.Unlock()
	}
}

func (c *claude) key(key string) {
	switch {
	case c.cooked == nil && !c.suspended: // a line ends the external editor
		if key == "\n" {
			c.enter()
		}
	case key == "\x03":
		c.exit(0)
	case key == "\x07":
		c.leave()
	case key == "\x1a":
		c.leave()
		c.suspended = true
		fmt.Println("Claude Code has been suspended.")
		_ = syscall.Kill(0, syscall.SIGTSTP)
	case key == "\x1b[Z":
		c.cycleMode()
	case c.status == "waiting" && (key == "\r" || key == "1"):
		c.submit("approve")
	case c.status == "waiting" && key == "\x1b":
		c.submit("deny")
	case key == "\r":
		line := c.draft
		c.draft = ""
		c.submit(line)
	case key[0] >= ' ':
		c.draft += key
	}
	c.draw()
}

// wire is the stand-in for benchmarks. It echoes each byte, answers F with the
// file that STANDIN_WIRE names, and ends on Q.
func wire() {
	_, err := term.MakeRaw(0)
	check(err)
	fmt.Print("@")
	for key := make([]byte, 1); ; {
		if _, err := os.Stdin.Read(key); err != nil || key[0] == 'Q' {
			return
		}
		if key[0] != 'F' {
			_, _ = os.Stdout.Write(key)
			continue
		}
		file, err := os.Open(os.Getenv("STANDIN_WIRE"))
		check(err)
		_, err = io.Copy(struct{ io.Writer }{os.Stdout}, struct{ io.Reader }{file})
		check(err)
		check(file.Close())
	}
}
