package inbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// policyKey is the setting that can hold or refuse messages.
const policyKey = "crossSessionInbound"

// Settings says where one Claude Code takes its settings from.
type Settings struct {
	ConfigDir string
	Folders   []string // the one that it was started in, and any that it works in now
	Args      []string // its command line
	Managed   []string // patterns for an administrator's files; see [ManagedFiles]
}

// ManagedFiles returns the patterns for the files that an administrator's settings are in.
func ManagedFiles() []string {
	if runtime.GOOS == "darwin" {
		const dir, profiles, profile = "/Library/Application Support/ClaudeCode/", "/Library/Managed Preferences/", "com.anthropic.claudecode.plist"
		return []string{dir + "managed-settings.json", dir + "managed-settings.d/*.json", profiles + profile, profiles + "*/" + profile}
	}
	return []string{"/etc/claude-code/managed-settings.json", "/etc/claude-code/managed-settings.d/*.json"}
}

// Check returns an error unless all the settings can be read and let messages in.
// It does not work out which source wins, since a wrong guess could raise a dialog.
func (s Settings) Check() error {
	paths := s.files()
	for _, value := range optionValues(s.Args, "--settings") {
		if !strings.HasPrefix(strings.TrimSpace(value), "{") {
			paths = append(paths, value)
		} else if err := checkJSON([]byte(value)); err != nil {
			return fmt.Errorf("--settings: %w", err)
		}
	}
	for _, path := range paths {
		if err := checkFile(path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func (s Settings) files() []string {
	// The second file is Claude's copy of the settings that an organisation serves.
	paths := []string{filepath.Join(s.ConfigDir, "settings.json"), filepath.Join(s.ConfigDir, "remote-settings.json")}
	for _, folder := range s.Folders {
		for _, dir := range []string{folder, repositoryRoot(folder)} {
			paths = append(paths, filepath.Join(dir, ".claude", "settings.json"), filepath.Join(dir, ".claude", "settings.local.json"))
		}
	}
	for _, pattern := range s.Managed {
		matches, _ := filepath.Glob(pattern)
		paths = append(paths, matches...)
	}
	return paths
}

// repositoryRoot returns the top of the repository that holds a folder, or else the folder.
func repositoryRoot(folder string) string {
	for dir := folder; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return folder
}

func optionValues(args []string, name string) (values []string) {
	for i, word := range args {
		if value, joined := strings.CutPrefix(word, name+"="); joined {
			values = append(values, value)
		} else if word == name && i+1 < len(args) {
			values = append(values, args[i+1])
		}
	}
	return values
}

func checkFile(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular(): // opening a pipe would block
		return errors.New("not a regular file")
	}
	data, err := os.ReadFile(path)
	switch {
	case err != nil:
		return err
	case filepath.Ext(path) != ".plist":
		return checkJSON(data)
	case bytes.Contains(data, []byte(policyKey)): // both forms of a property list spell out their keys
		return errors.New("it sets " + policyKey)
	default:
		return nil
	}
}

func checkJSON(data []byte) error {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if len(data) == 0 {
		return nil
	}
	var settings map[string]json.RawMessage
	if err := json.Unmarshal(data, &settings); err != nil {
		return err
	}
	// Claude holds messages for a value that it does not know.
	if policy, set := settings[policyKey]; set && string(policy) != `"accept"` {
		return fmt.Errorf("%s is %s", policyKey, policy)
	}
	return nil
}
