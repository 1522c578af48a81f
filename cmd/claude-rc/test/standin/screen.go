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

func (s *screen) print(line string) {
	const kept = 12
	s.lines = append(s.lines[max(0, len(s.lines)-kept):], line)
	s.draw()
}

func (s *screen) draw() {
	if s.cooked == nil {
		return
	}
	s.columns, _, _ = term.GetSize(0)
	text := fmt.Sprintf("%s\n%s\n> %s\n[%d columns]", strings.Join(s.lines, "\n"), s.footer, s.draft, s.columns)
	fmt.Print("\x1b[H\x1b[2J" + strings.ReplaceAll(text, "\n", "\r\n"))
}

// resized draws nothing for a bare SIGWINCH.
func (s *screen) resized() {
	if columns, _, _ := term.GetSize(0); columns != s.columns {
		s.draw()
	}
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
		c.mode = map[string]string{"default": "acceptEdits", "acceptEdits": "plan", "plan": "default"}[c.mode]
		c.print("Mode: " + c.mode)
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
