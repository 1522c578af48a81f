package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// shellLine turns the words of an act into a command, in which "|" stands for the ";" that parts acts.
func shellLine(words string) string { return strings.ReplaceAll(words, "|", ";") }

// command runs a line as the Bash tool does: through eval, with its output in the file of a task.
func (c *claude) command(line string, background bool) {
	id, task := c.call("", "Bash", line), newID()
	path := filepath.Join(tempDir, "claude-"+strconv.Itoa(os.Getuid()), filepath.Base(project), c.id, "tasks", task+".output")
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	output, err := os.Create(path)
	check(err)
	defer output.Close()

	quoted := strings.ReplaceAll(line, "'", `'"'"'`)
	cmd := exec.Command("/bin/sh", "-c", fmt.Sprintf("eval '%s' < /dev/null && pwd -P >| /dev/null", quoted))
	cmd.Stdout, cmd.Stderr = output, output
	c.spawn(cmd)
	if background {
		c.result("", id, row{"backgroundTaskId": task})
		return
	}
	c.finish(cmd, "")
	c.result("", id, nil)
}

// hook runs a line as a hook for an event, on pipes, and waits for it.
func (c *claude) hook(event, line string) {
	cmd := exec.Command("/bin/sh", "-c", line)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("{}"), new(strings.Builder), new(strings.Builder)
	c.spawn(cmd)
	c.finish(cmd, "running "+event+" hook · ")
}

// server starts a line as an MCP server, which stays in Claude's process group.
func (c *claude) server(line string) {
	cmd := exec.Command("/bin/sh", "-c", line)
	check(cmd.Start())
	c.servers = append(c.servers, cmd.Process)
	c.log("tool", strconv.Itoa(cmd.Process.Pid))
}

// spawn starts a process in a session of its own, so that it outlives a SIGKILL.
func (c *claude) spawn(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	check(cmd.Start())
	c.jobs = append(c.jobs, cmd.Process)
	c.log("tool", strconv.Itoa(cmd.Process.Pid))
}

// finish waits for a process, with a label in the spinner.
func (c *claude) finish(cmd *exec.Cmd, label string) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = cmd.Wait() // the log has the status
	}()
	c.animate(forever, done, func(frame int) string { return spinner(frame, label) })
	c.jobs = slices.DeleteFunc(c.jobs, func(p *os.Process) bool { return p == cmd.Process })
	c.log("ended", cmd.ProcessState.String())
}
