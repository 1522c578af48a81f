package main

import (
	"cmp"
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// openInbox listens for knocks and messages, unless STANDIN_INBOX is "off", as in older releases.
func (c *claude) openInbox() {
	if os.Getenv("STANDIN_INBOX") == "off" {
		return
	}
	c.inbox = filepath.Join(tempDir, "cc-socks", strconv.Itoa(os.Getpid())+".sock")
	check(os.MkdirAll(filepath.Dir(c.inbox), 0o700))
	_ = os.Remove(c.inbox) // an earlier owner of the pid may have left it
	listener, err := net.Listen("unix", c.inbox)
	check(err)
	go func() {
		for {
			conn, err := listener.Accept()
			check(err)
			sent, _ := io.ReadAll(conn)
			c.mu.Lock() // a frozen Claude answers no knock
			c.receive(sent)
			c.mu.Unlock()
			_ = conn.Close()
		}
	}()
}

// receive takes what a peer has sent. A knock is empty.
func (c *claude) receive(sent []byte) {
	var note struct {
		Type    string
		Message struct{ Content string }
	}
	if json.Unmarshal(sent, &note) != nil || note.Type != "user" {
		return
	}
	text := note.Message.Content
	c.log("sent", text)
	switch policy := inboundPolicy(); {
	case text == c.lastNote || policy == "refuse" || policy == "hold":
	case c.mode == "bypassPermissions" && policy != "accept":
		c.log("dialog", text)
		go c.menu()
	default:
		c.append(row{"type": "queue-operation", "operation": "enqueue", "content": text})
		c.notes = append(c.notes, text)
		c.takeNote()
	}
	c.lastNote = text
}

// takeNote starts a turn on the oldest note, unless one is under way.
func (c *claude) takeNote() {
	if c.inTurn || len(c.notes) == 0 {
		return
	}
	text := c.notes[0]
	c.notes, c.inTurn, c.recorded = c.notes[1:], true, c.mode
	c.setStatus("busy", "")
	c.append(row{"type": "queue-operation", "operation": "dequeue"})
	c.append(row{"type": "user", "isMeta": true, "permissionMode": c.mode, "origin": row{"kind": "peer"},
		"message": row{"role": "user", "content": "Another Claude session sent a message:\n" + text}})
	c.log("note", text)
	go c.turn("do " + c.nextScript("nudges"))
}

// inboundPolicy returns crossSessionInbound from the nearest settings file that has it.
func inboundPolicy() (policy string) {
	for _, path := range []string{".claude/settings.local.json", ".claude/settings.json", filepath.Join(configDir, "settings.json")} {
		var settings struct{ CrossSessionInbound string }
		data, _ := os.ReadFile(path)
		_ = json.Unmarshal(data, &settings) // most have no such file
		policy = cmp.Or(policy, strings.TrimSpace(settings.CrossSessionInbound))
	}
	return policy
}
