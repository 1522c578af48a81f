package approval

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"claude-rc/notify"
)

// A Request is what one prompt asks, and how far the user has come in answering it.
type Request interface {
	tool() string
	// show returns the text for the user, and the labels of its buttons.
	show() (text string, labels []string)
	// choose returns what follows from one of those buttons.
	choose(button int) result
}

// A result is either a decision or the rest of the request.
type result struct {
	decision Decision
	rest     Request
	words    string // for the user and the history, so without any of the input
}

// A Decision is what a hook tells Claude, as JSON.
type Decision string

// No decision interrupts the turn: if it came late, that would abort a tool approved at the keyboard.
const (
	allow Decision = `{"behavior":"allow"}`
	deny  Decision = `{"behavior":"deny","message":"The user denied this from their phone."}`
)

// allowWith is the only approval that Claude takes for a question or a plan.
func allowWith(input []byte) Decision {
	return Decision(`{"behavior":"allow","updatedInput":` + string(input) + `}`)
}

// The tools whose prompts take more than a yes.
const (
	questionTool = "AskUserQuestion"
	planTool     = "ExitPlanMode"
)

// Parse reads the input of a hook. Its errors hold nothing of that input.
func Parse(hookInput []byte) (Request, error) {
	var call struct {
		Tool  string          `json:"tool_name"`
		Input json.RawMessage `json:"tool_input"`
		Dir   string          `json:"cwd"`
	}
	if len(hookInput) == 0 {
		return nil, errors.New("it is a subagent's, or its input is too large")
	} else if json.Unmarshal(hookInput, &call) != nil || call.Tool == "" {
		return nil, errors.New("the hook's input names no tool")
	}
	fields, err := describe(call.Input)
	switch {
	case err != nil:
		return nil, errors.New("the tool's input is not an object")
	case call.Tool == questionTool:
		return parseQuestions(call.Input)
	case call.Tool == planTool:
		return parsePlan(call.Input, fields)
	default:
		text := visibleLine(call.Tool) + " in " + visibleLine(call.Dir) + fields
		return permission{name: call.Tool, subject: notify.PlainName(call.Tool), text: text, allow: allow}, nil
	}
}

// A permission is a request that is allowed or denied.
type permission struct {
	name    string // of the tool
	subject string // as the history calls it
	text    string
	allow   Decision
}

const allowButton = 0

func (p permission) tool() string { return p.name }

func (p permission) show() (string, []string) {
	return p.text, []string{allowButton: "Allow once", "Deny"}
}

func (p permission) choose(button int) result {
	if button == allowButton {
		return result{decision: p.allow, words: "Allowed " + p.subject + " once."}
	}
	return result{decision: deny, words: "Denied " + p.subject + "."}
}

// A plan is a permission whose text Claude reads from a file again once it is allowed.
type plan struct {
	permission
	content, path string
}

func parsePlan(input json.RawMessage, fields string) (Request, error) {
	var p struct {
		Content string `json:"plan"`
		Path    string `json:"planFilePath"`
	}
	if json.Unmarshal(input, &p) != nil || p.Content == "" {
		return nil, errors.New("the plan has no text")
	}
	return plan{permission{name: planTool, subject: "the plan", text: fields[1:], allow: allowWith(input)}, p.Content, p.Path}, nil
}

// changed reports whether the file holds another plan than the one that was shown.
func (p plan) changed() bool {
	info, err := os.Stat(p.path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	} else if !info.Mode().IsRegular() || info.Size() != int64(len(p.content)) {
		return true
	}
	content, _ := os.ReadFile(p.path)
	return string(content) != p.content
}
