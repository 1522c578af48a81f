package inbox

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

const socket = "inbox" // a socket's path must be short

func listen(t *testing.T) net.Listener {
	t.Chdir(t.TempDir())
	listener, err := net.Listen("unix", socket)
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSendIsOneLineAndDoesNotWaitForClaude(t *testing.T) {
	listener := listen(t)
	must(t, Send(socket, "go \"on\"\n한"))
	conn, err := listener.Accept()
	must(t, err)
	defer conn.Close()
	got, err := io.ReadAll(conn)
	must(t, err)
	if want := `{"type":"user","message":{"role":"user","content":"go \"on\"\n한"}}` + "\n"; string(got) != want {
		t.Errorf("got %q", got)
	}
	if Send("missing", "hello") == nil {
		t.Error("no error without a socket")
	}
}

func TestKnockSaysNothingAndWaitsForTheHangUp(t *testing.T) {
	listener := listen(t)
	for _, answered := range []bool{true, false} {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		result := make(chan error, 1)
		go func() { result <- Knock(ctx, socket) }()
		conn, err := listener.Accept()
		must(t, err)
		defer conn.Close()
		if said, err := io.ReadAll(conn); len(said) > 0 || err != nil || len(result) > 0 {
			t.Fatalf("it said %q (%v), or did not wait", said, err)
		}
		if answered {
			conn.Close()
		} else {
			cancel()
		}
		if err := <-result; (err == nil) != answered {
			t.Errorf("answered is %t, and the error is %v", answered, err)
		}
	}
}

// home returns the settings of a Claude in a subfolder of a repository, and a way to write its files.
func home(t *testing.T) (Settings, func(name, text string)) {
	root := t.TempDir()
	t.Chdir(root)
	write := func(name, text string) {
		must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		must(t, os.WriteFile(name, []byte(text), 0o600))
	}
	write("repo/.git", "")
	return Settings{
		ConfigDir: "config", Folders: []string{filepath.Join(root, "repo", "app")}, Managed: []string{"managed/*"},
		Args: []string{"claude", "--settings", "flag.json", "--settings=joined.json"},
	}, write
}

func TestEachSourceCanHoldMessages(t *testing.T) {
	for _, name := range []string{
		"config/settings.json", "config/remote-settings.json", "repo/app/.claude/settings.json", "repo/app/.claude/settings.local.json",
		"repo/.claude/settings.local.json", "managed/10.json", "managed/profile.plist", "flag.json", "joined.json",
	} {
		settings, write := home(t)
		write(name, "{}")
		must(t, settings.Check())
		if write(name, `{"crossSessionInbound":"hold"}`); settings.Check() == nil {
			t.Errorf("%s was overlooked", name)
		}
	}
}

func TestWhichSettingsLetMessagesIn(t *testing.T) {
	for text, want := range map[string]bool{
		`{"model":"opus"}`: true,
		"\ufeff{\r\n  \"crossSessionInbound\" : \"accept\"\r\n}\r\n": true,
		`{"crossSessionInbound":"refuse"}`:                           false,
		`{"crossSessionInbound":"Accept"}`:                           false,
		`{"crossSessionInbound":true}`:                               false,
		`{"model":`:                                                  false,
	} {
		inFile, write := home(t)
		write("config/settings.json", text)
		if err := inFile.Check(); (err == nil) != want {
			t.Errorf("%q in a file: got %v", text, err)
		}
		inline := Settings{Args: []string{"--settings", text}}
		if err := inline.Check(); (err == nil) != want {
			t.Errorf("%q as an argument: got %v", text, err)
		}
	}
}

func TestSettingsThatAreAPipeAreNotOpened(t *testing.T) {
	settings, _ := home(t)
	must(t, syscall.Mkfifo("flag.json", 0o600))
	if settings.Check() == nil {
		t.Error("no error")
	}
}
