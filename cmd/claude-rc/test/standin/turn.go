package main

import (
	"fmt"
	"strings"
	"time"
)

// submit takes a line from the keyboard or the phone.
func (c *claude) submit(line string) {
	switch {
	case line == "approve" || line == "deny":
		if c.status == "waiting" && len(c.answers) == 0 {
			c.answers <- line
		}
	case line == "/exit":
		c.exit(0)
	case line == "/clear":
		c.id = newID()
		c.writeStatus()
		c.print("Cleared.")
	case strings.HasPrefix(line, "now "): // an act outside any turn
		c.act(strings.Fields(line)[1:])
	case c.inTurn:
		c.queue = append(c.queue, line)
		c.append(row{"type": "queue-operation", "operation": "enqueue", "content": line})
		c.log("queued", line)
	default:
		c.prompt(line, line)
	}
}

func (c *claude) prompt(text, script string) {
	c.inTurn, c.recorded = true, c.mode
	c.setStatus("busy", "")
	c.append(row{"type": "user", "permissionMode": c.mode, "origin": row{"kind": "human"}, "message": row{"role": "user", "content": text}})
	c.print("> " + text)
	c.log("prompt", withAttachments(text))
	go c.turn(script)
}

func (c *claude) turn(script string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	answered := false
	if acts, scripted := strings.CutPrefix(script, "do "); scripted {
		for act := range strings.SplitSeq(acts, ";") {
			answered = c.act(strings.Fields(act))
		}
	}
	if !answered {
		c.say("Done.")
	}
	c.append(row{"type": "system", "subtype": "turn_duration"})
	c.inTurn, c.footer = false, ""
	if len(c.jobs) > 0 {
		c.setStatus("shell", "")
	} else {
		c.setStatus("idle", "")
	}
	c.draw()
	c.log("done", script)
	if len(c.queue) > 0 {
		next := c.queue[0]
		c.queue = c.queue[1:]
		c.append(row{"type": "queue-operation", "operation": "dequeue"})
		c.prompt(next, next)
	}
	c.takeNote()
}

func (c *claude) say(text string) {
	c.append(assistant("stand-in", "end_turn", row{"type": "text", "text": text}))
	c.print("● " + text)
}

// spin lets time pass with a live spinner.
func (c *claude) spin(limit time.Duration) {
	c.animate(limit, nil, func(frame int) string { return spinner(frame, "") })
}

func spinner(frame int, label string) string {
	return fmt.Sprintf("%c Working… (%s%ds)", []rune("✻✶·*")[frame%4], label, frame/10)
}

// animate draws ten frames a second in the spinner's place, until done is closed or the time is up.
func (c *claude) animate(limit time.Duration, done <-chan struct{}, line func(frame int) string) {
	for began, frame := time.Now(), 0; time.Since(began) < limit; frame++ {
		c.footer = line(frame)
		c.draw()
		c.mu.Unlock()
		select {
		case <-done:
			limit = 0
		case <-time.After(min(100*time.Millisecond, limit)):
		}
		c.mu.Lock()
	}
}

// await shows a dialog and draws nothing more until it is answered.
func (c *claude) await(waitingFor, dialog string) (answer string) {
	c.footer = strings.Repeat("─", 60) + "\n" + dialog
	c.draw()
	c.setStatus("waiting", waitingFor)
	c.mu.Unlock()
	answer = <-c.answers
	c.mu.Lock()
	c.footer = ""
	return answer
}
