// Package cmdline reads the user's command line for Claude Code, and builds that of each run.
package cmdline

import (
	"fmt"
	"slices"
	"strings"
)

// Args is the user's command line for Claude, read as Claude reads it.
type Args struct {
	given    []string
	options  []option
	operands []string // the first prompt, or a subcommand
	dashed   bool     // the first operand came after "--"
	unsure   bool
}

type option struct {
	name  string
	value string
	words []string
}

// ParseArgs reads a command line.
func ParseArgs(words []string, known Options) Args {
	a := Args{given: words}
	for rest := slices.Clone(words); len(rest) > 0; {
		word := rest[0]
		switch {
		case word == "--":
			a.dashed = len(a.operands) == 0
			a.operands = append(a.operands, rest[1:]...)
			return a
		case !isOption(word):
			a.operands, rest = append(a.operands, word), rest[1:]
		case word[1] != '-' && len(word) > 2 && known[word[:2]] == NoValue && word[2] != '-':
			a.options = append(a.options, option{name: word[:2], words: []string{word[:2]}})
			rest[0] = "-" + word[2:] // the rest of a cluster such as -cd
		default:
			opt := readOption(rest, known)
			_, isKnown := known[opt.name]
			a.unsure = a.unsure || !isKnown && len(opt.words) > 1
			a.options, rest = append(a.options, opt), rest[len(opt.words):]
		}
	}
	return a
}

func readOption(words []string, known Options) option {
	name, value, attached := strings.Cut(words[0], "=")
	if word := words[0]; word[1] != '-' {
		name, value, attached = word[:2], word[2:], len(word) > 2
	}
	if attached {
		return option{name, value, words[:1]}
	}
	opt := option{name: name, words: words[:1+known[name].values(words[1:])]}
	if len(opt.words) > 1 {
		opt.value = opt.words[1]
	}
	return opt
}

// Unsure reports whether a word follows an option that is not known, so that it
// could be the option's value or the first prompt.
func (a Args) Unsure() bool { return a.unsure }

// Prompt returns the first prompt, if there is one.
func (a Args) Prompt() string {
	if len(a.operands) == 0 {
		return ""
	}
	return a.operands[0]
}

// RemoteControl reports whether the command line turns Remote Control on.
func (a Args) RemoteControl() bool { return slices.ContainsFunc(a.options, option.isRemoteControl) }

func (o option) isRemoteControl() bool { return o.name == "--remote-control" || o.name == "--rc" }

var subcommands = strings.Fields(`accept-program agents attach auth auto-mode doctor gateway import install kill
	logs mcp plugin plugins purge remote-control respawn rm setup-token stop ultrareview update upgrade`)

// Check refuses a command line that would not start an interactive session.
func (a Args) Check() error {
	for _, opt := range a.options {
		if slices.Contains([]string{"-p", "--print", "--bg", "--background"}, opt.name) {
			return fmt.Errorf("%s starts no session in this tab to supervise; run `claude %[1]s` instead", opt.name)
		}
	}
	if !a.dashed && slices.Contains(subcommands, a.Prompt()) {
		return fmt.Errorf("%s is a command of Claude Code; run `claude %[1]s` instead", a.Prompt())
	}
	return nil
}

// First returns the arguments of the first run: the user's, in order, with Remote
// Control turned on where it cannot take the prompt for the session's name.
func (a Args) First() []string {
	const on = "--remote-control"
	firstOption := slices.IndexFunc(a.given, isOption)
	switch {
	case a.RemoteControl():
		return a.given
	case firstOption < 0 && len(a.given) > 0:
		return slices.Concat([]string{on, "--"}, a.given)
	default:
		return slices.Insert(slices.Clone(a.given), max(0, firstOption), on)
	}
}

// Resume describes a conversation to come back to.
type Resume struct {
	SessionID string // "" starts an empty conversation
	Replied   bool   // the conversation remembers its model, and /model may have changed it
	Mode      Mode
	Prompt    string
}

// replaced holds the options that a resume sets for itself.
var replaced = strings.Fields(`-c --continue -r --resume --session-id --fork-session --from-pr --teleport
	--permission-mode --dangerously-skip-permissions`)

// Resume returns the arguments of a restart.
func (a Args) Resume(r Resume) []string {
	var words []string
	if !a.RemoteControl() {
		words = append(words, "--remote-control")
	}
	for _, opt := range a.options {
		if !slices.Contains(replaced, opt.name) && (opt.name != "--model" || !r.Replied) {
			words = append(words, opt.words...)
		}
	}
	words = append(words, "--permission-mode", string(r.Mode))
	if r.SessionID != "" {
		words = append(words, "--resume", r.SessionID)
	}
	if r.Prompt != "" {
		words = append(words, "--", r.Prompt)
	}
	return words
}

// Has reports whether the command line holds an option under any of the names.
func (a Args) Has(names ...string) bool {
	return slices.ContainsFunc(a.options, func(opt option) bool { return slices.Contains(names, opt.name) })
}
