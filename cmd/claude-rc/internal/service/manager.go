package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"claude-rc/cmd/claude-rc/internal/config"
)

// Unit is what a service manager needs to know in order to run the service.
type Unit struct {
	Program string
	Home    config.Home
}

// A Manager is launchd or systemd, as it serves one user.
type Manager struct {
	Name   string
	File   string // that holds the unit
	Advice string // to be given after an installation

	render      func(Unit) (string, error)
	start, stop []step
}

// A step is a command for the manager.
type step struct {
	words   []string
	mayFail bool
	retries int
}

const (
	stepTime  = 30 * time.Second
	retryWait = 500 * time.Millisecond
)

// ManagerFor returns the manager of an operating system.
func ManagerFor(goos string, getenv func(string) string) Manager {
	if goos == "darwin" {
		return launchd(getenv)
	}
	return systemd(getenv)
}

// Installed reports whether the unit's file is there.
func (m Manager) Installed() bool {
	_, err := os.Stat(m.File)
	return err == nil
}

// Holds reports whether the installed unit is the given one.
func (m Manager) Holds(unit Unit) bool {
	want, _ := m.render(unit)
	got, err := os.ReadFile(m.File)
	return err == nil && string(got) == want
}

// Install writes the unit and starts the service anew. A first installation that fails leaves nothing behind.
func (m Manager) Install(ctx context.Context, unit Unit) error {
	for _, path := range []string{unit.Program, string(unit.Home)} {
		if !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl) {
			return fmt.Errorf("%s cannot hold the path %q; use one of plain text", m.Name, path)
		}
	}
	text, err := m.render(unit)
	if err != nil {
		return err
	}
	isNew := !m.Installed()
	if err := os.MkdirAll(filepath.Dir(m.File), 0o755); err != nil {
		return err
	}
	// launchd refuses a file that others can write to.
	if err := os.WriteFile(m.File, []byte(text), 0o644); err != nil {
		return err
	}
	if err = run(ctx, m.start); err != nil && isNew {
		_ = m.Uninstall(ctx) // The first error is the one that says why.
	}
	return err
}

// Uninstall stops the service and removes the unit. It removes the unit even if the manager cannot be reached.
func (m Manager) Uninstall(ctx context.Context) error {
	stopErr := run(ctx, m.stop)
	if err := os.Remove(m.File); !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(stopErr, err)
	}
	return stopErr
}

func run(ctx context.Context, steps []step) error {
	for _, s := range steps {
		err := s.try(ctx)
		for i := 0; err != nil && i < s.retries; i++ {
			time.Sleep(retryWait)
			err = s.try(ctx)
		}
		if err != nil && !s.mayFail {
			return err
		}
	}
	return nil
}

func (s step) try(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stepTime)
	defer cancel()
	output, err := exec.CommandContext(ctx, s.words[0], s.words[1:]...).CombinedOutput()
	if said := strings.TrimSpace(string(output)); err != nil && said != "" {
		err = errors.New(said)
	}
	if err != nil {
		return fmt.Errorf("`%s` failed: %w", strings.Join(s.words, " "), err)
	}
	return nil
}
