package cmdline

import (
	"slices"
	"strings"
	"testing"
)

func parse(line string) Args { return ParseArgs(strings.Fields(line), KnownOptions()) }

func TestResumeKeepsOptionsAndDropsWhatPicksAConversation(t *testing.T) {
	for given, want := range map[string]string{
		"":                                       "--remote-control",
		"prompt":                                 "--remote-control",
		"--rc name prompt":                       "--rc name",
		"-c --fork-session prompt":               "--remote-control",
		"-cd":                                    "--remote-control -d",
		"-rID --session-id=x --from-pr 7":        "--remote-control",
		"--model opus --effort high prompt":      "--remote-control --effort high",
		"--add-dir a b --verbose prompt":         "--remote-control --add-dir a b --verbose",
		"prompt --settings s.json -w":            "--remote-control --settings s.json -w",
		"--append-system-prompt --resume -- -c":  "--remote-control --append-system-prompt --resume",
		"--dangerously-skip-permissions prompt":  "--remote-control",
		"--permission-mode acceptEdits --new=on": "--remote-control --new=on",
	} {
		got := strings.Join(parse(given).Resume(Resume{SessionID: "id", Replied: true, Mode: ModePlan, Prompt: "go"}), " ")
		if want += " --permission-mode plan --resume id -- go"; got != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
	if got := parse("--model opus").Resume(Resume{Mode: ModePlan}); !slices.Contains(got, "opus") {
		t.Errorf("before a reply the model is lost: %q", got)
	}
}

func TestHelpTellsOfNewOptions(t *testing.T) {
	words := strings.Fields("--shiny prompt")
	known := KnownOptions().WithHelp("  -x, --shiny     A switch\n  --many <dirs...>  Folders\n  --one <a>\n  --maybe [a]")
	if !ParseArgs(words, KnownOptions()).Unsure() || ParseArgs(words, known).Prompt() != "prompt" {
		t.Error("the help has not settled what the word is")
	}
	if got := []Arity{known["-x"], known["--many"], known["--one"], known["--maybe"]}; !slices.Equal(got, []Arity{NoValue, ManyValues, OneValue, Optional}) {
		t.Errorf("got %v", got)
	}
}

func TestCheck(t *testing.T) {
	for given, refused := range map[string]bool{"-p": true, "-cp": true, "--print x": true, "--verbose mcp": true, "-- mcp": false, "--name -p": false} {
		if err := parse(given).Check(); (err != nil) != refused {
			t.Errorf("%s: got %v", given, err)
		}
	}
}

func TestSafeMode(t *testing.T) {
	for _, c := range []struct {
		launch   string
		recorded Mode
		typed    bool
		want     Mode
		sure     bool
	}{
		{"--permission-mode acceptEdits", ModePlan, false, ModePlan, true},
		{"", "acceptEdits", false, "acceptEdits", true},
		{"", "acceptEdits", true, ModeDefault, false},
		{"", ModePlan, true, ModePlan, false},
		{"--permission-mode plan", "", false, ModePlan, false},
		{"--permission-mode acceptEdits", "", false, ModeDefault, false},
		{"", "fromALaterRelease", false, ModeDefault, false},
		{"", ModeBypass, false, ModeDefault, false},
		{"--dangerously-skip-permissions", ModeBypass, false, ModeBypass, true},
		{"--dangerously-skip-permissions", ModeBypass, true, ModeDefault, false},
	} {
		if got, sure := parse(c.launch).SafeMode(c.recorded, c.typed); got != c.want || sure != c.sure {
			t.Errorf("%+v: got %s, %t", c, got, sure)
		}
	}
}

// FuzzArgs reads our command lines back as Claude would.
func FuzzArgs(f *testing.F) {
	for _, line := range []string{"", "hello", "-c --model opus fix", "--add-dir a b -- x", "--rc n -rID", "-cd x", "a --verbose b", "--new x"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		given := parse(line)
		// Claude itself refuses an option without its value, so there is never a resume.
		if given.Check() != nil || slices.ContainsFunc(given.options, func(o option) bool {
			return KnownOptions()[o.name] >= OneValue && slices.Equal(o.words, []string{o.name})
		}) {
			return
		}
		if first := ParseArgs(given.First(), KnownOptions()); !first.RemoteControl() || !slices.Equal(first.operands, given.operands) {
			t.Errorf("the first run is %q", given.First())
		}
		words := given.Resume(Resume{SessionID: "id", Mode: ModePlan, Prompt: "go"})
		resumed := ParseArgs(words, KnownOptions())
		last := resumed.options[len(resumed.options)-1]
		if !resumed.RemoteControl() || resumed.Mode() != ModePlan || last.value != "id" || !slices.Equal(resumed.operands, []string{"go"}) {
			t.Errorf("the resume is %q", words)
		}
	})
}
