package launcher

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"syscall"
)

// KeepAwake keeps the machine from idle sleep until ctx is done. The helper that
// holds the lock ends with this process, even after SIGKILL.
func KeepAwake(ctx context.Context, env []string) error {
	words := keepAwakeCommand()
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Env = env
	// Without a terminal it gets no Ctrl-Z, and cannot ask for a password.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	if err != nil {
		return fmt.Errorf("cannot keep the machine awake: %w", err)
	}
	cmd.Cancel = func() error {
		_ = input.Close()
		return cmd.Process.Signal(syscall.SIGTERM)
	}
	if output, err := cmd.CombinedOutput(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("cannot keep the machine awake: %w %s", err, bytes.TrimSpace(output))
	}
	return nil
}

// KeepAwakeProgram returns the name of the helper that [KeepAwake] needs.
func KeepAwakeProgram() string { return keepAwakeCommand()[0] }
