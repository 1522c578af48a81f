package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const forever = 1000 * time.Hour

// act performs one act of a script, and reports whether it has ended the turn.
func (c *claude) act(words []string) (answered bool) {
	if len(words) == 0 {
		return false
	}
	args := append(slices.Clone(words[1:]), "", "")
	rest := strings.Join(words[1:], " ")
	count, _ := strconv.Atoi(args[0])
	span, _ := time.ParseDuration(words[len(words)-1])

	switch words[0] {
	case "say": // TEXT
		c.say(rest)
		return true
	case "error": // STATUS TEXT
		c.apiError(count, rest)
		return true
	case "ask": // [COMMAND]: a permission prompt
		c.ask(cmp.Or(rest, "touch x"))
	case "menu":
		go c.menu()
	case "think": // TIME: a reply that streams and writes nothing
		c.spin(span, nil)
	case "hang": // a stream that never ends, with the rows of its retries
		for {
			c.spin(300*time.Millisecond, nil)
			c.append(row{"type": "api-request"})
		}
	case "steps", "agent": // COUNT TIME: tool calls in the conversation, or in a subagent's
		c.steps(words[0] == "agent", count, span)
	case "mcp": // TIME: a call that runs no command
		id := c.call("", "mcp__slow__wait")
		c.spin(span, nil)
		c.result("", id, nil)
	case "run", "job": // COMMAND: in the foreground, or the background
		c.command(rest, words[0] == "job")
	case "flood": // KIB of output
		fmt.Print(strings.Repeat(strings.Repeat("~", 1022)+"\r\n", count))
	case "link": // up, null, or the reason for a notice
		c.link(rest)
	default:
		c.fault(words[0], count)
	}
	return false
}

// fault performs the acts in which Claude itself breaks.
func (c *claude) fault(name string, status int) {
	c.log("fault", name)
	switch name {
	case "deaf": // to SIGTERM
		c.deaf.Store(true)
	case "freeze": // with the lock held, nothing else can happen
		time.Sleep(forever)
	case "crash":
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		time.Sleep(forever)
	case "exit": // STATUS
		c.exit(status)
	case "tear": // half a status file and half a row
		check(os.WriteFile(statusPath(), []byte(`{"pid":`), 0o600))
		appendBytes(c.transcript(), []byte(`{"type":"assistant","mess`))
	case "mend":
		c.writeStatus()
		appendBytes(c.transcript(), []byte("\n"))
	case "alien-status":
		check(os.WriteFile(statusPath(), []byte(`{"schema":9,"process":{"phase":"waiting"}}`), 0o600))
	case "alien-rows": // in a new conversation
		c.alien, c.id = true, newID()
		c.append(row{"type": "user"})
		c.writeStatus()
	default:
		panic("unknown act " + name)
	}
}

func (c *claude) call(thread, tool string) (id string) {
	id = "toolu_" + newID()
	c.appendTo(cmp.Or(thread, c.id+".jsonl"), assistant("stand-in", "tool_use", row{"type": "tool_use", "id": id, "name": tool}))
	return id
}

func (c *claude) result(thread, id string, detail row) {
	c.appendTo(cmp.Or(thread, c.id+".jsonl"), row{"type": "user", "toolUseResult": detail,
		"message": row{"role": "user", "content": []row{{"type": "tool_result", "tool_use_id": id}}}})
}

func (c *claude) ask(command string) {
	id := c.call("", "Bash")
	c.log("asked", command)
	if c.await("permission prompt", " Bash command\n   "+command+"\n Do you want to proceed?\n ❯ 1. Yes\n   2. No") == "approve" {
		c.log("ran", command)
	}
	c.setStatus("busy", "")
	c.result("", id, nil)
}

func (c *claude) menu() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.await("dialog open", " Settings")
	c.setStatus("idle", "")
}

func (c *claude) steps(inSubagent bool, count int, each time.Duration) {
	var thread string
	if inSubagent {
		thread = c.id + "/subagents/agent-" + newID() + ".jsonl"
		defer c.result("", c.call("", "Agent"), nil)
	}
	for range count {
		c.result(thread, c.call(thread, "Read"), nil)
		c.spin(each, nil)
	}
}

// command runs in a session of its own, so that it outlives a SIGKILL.
func (c *claude) command(line string, background bool) {
	id := c.call("", "Bash")
	cmd := exec.Command("/bin/sh", "-c", strings.ReplaceAll(line, "|", ";")) // ";" parts the acts
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	check(cmd.Start())
	c.jobs = append(c.jobs, cmd.Process)
	c.log("tool", strconv.Itoa(cmd.Process.Pid))
	if background {
		c.result("", id, row{"backgroundTaskId": newID()})
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = cmd.Wait()
	}()
	c.spin(forever, done)
	c.jobs = slices.DeleteFunc(c.jobs, func(p *os.Process) bool { return p == cmd.Process })
	c.result("", id, nil)
}

func (c *claude) apiError(status int, text string) {
	failed := assistant("<synthetic>", "stop_sequence", row{"type": "text", "text": "API Error: " + text})
	failed["isApiErrorMessage"], failed["apiErrorStatus"] = true, status
	failed["error"] = cmp.Or(map[int]string{401: "authentication_failed", 429: "rate_limit"}[status], "unknown")
	c.append(failed)
	c.append(row{"type": "last-prompt"})
	c.print("API Error: " + text)
}

func (c *claude) link(news string) {
	c.bridge = nil
	if news == "up" {
		c.bridge = new("session_01StandIn")
	} else if news != "null" {
		c.append(row{"type": "system", "subtype": "informational", "content": "Remote Control disconnected — " + news})
	}
	c.writeStatus()
}
