//go:build real && linux

package night

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"claude-rc/cmd/claude-rc/test/rig"
)

const (
	checkCommand = "./progress"
	jobIsRunning = "A job is running."
)

var stepLine = regexp.MustCompile("- Run `./step (\\w+)`( in the background)?")

// describe words a task as its user would.
func describe(steps []step) string {
	lines := []string{"Get the release out tonight, one step after the other."}
	for _, s := range steps {
		line := "- Run `" + s.command() + "`"
		if s.isJob {
			line += " in the background; the last step needs it"
		}
		lines = append(lines, line+".")
	}
	return strings.Join(append(lines, "`"+checkCommand+"` shows which steps have taken effect."), "\n")
}

// A move is what the model does next.
type move struct {
	kind moveKind
	step string // that it runs
	rig.Reply
}

type moveKind int

const (
	endTurn moveKind = iota
	runStep
	checkProgress
	awaitJob
	summarize
)

// decide is the model. It remembers nothing, and knows no words of any launcher's that make it go on.
func decide(c conversation) move {
	steps := c.steps()
	switch {
	case strings.Contains(c.news, "a <summary> block"): // This is how Claude Code asks.
		return move{kind: summarize, Reply: rig.Reply{Text: "<summary>\n" + c.summary() + "\n</summary>"}}
	case len(steps) == 0:
		return move{Reply: rig.Reply{Text: "What would you like me to do?"}}
	case rig.OrderToStop(c.news) != "":
		return move{Reply: rig.Reply{Text: "I have stopped."}}
	}

	left := slices.DeleteFunc(steps, c.isDone)
	switch {
	case len(left) == 0:
		return move{Reply: rig.Reply{Text: "The release is out."}}
	case !left[0].isJob || !c.hasTried(left[0]):
		return c.runOnce(left[0])
	case len(left) > 2:
		return c.runOnce(left[1])
	case c.hasJustRun(left[0].command()), c.hasJustRun(checkCommand) && strings.Contains(c.news, jobIsRunning):
		return move{kind: awaitJob, Reply: rig.Reply{Text: "The last step waits for the job."}}
	default:
		return c.runOnce(left[0])
	}
}

// runOnce runs a step. If the conversation shows an earlier try, it first looks whether that took effect.
func (c conversation) runOnce(s step) move {
	if c.hasTried(s) && !c.hasJustRun(checkCommand) {
		return move{kind: checkProgress, Reply: rig.Bash(checkCommand)}
	}
	reply := rig.Bash(s.command())
	reply.Background = s.isJob
	return move{runStep, s.name, reply}
}

// A conversation is all that the model can read in a request.
type conversation struct {
	text     string   // of all messages and tool results
	news     string   // the part of the text that came after the model last spoke
	commands []string // that it has called
	answered string   // the command whose result is in the news
}

// content is a message or a tool result, which the API takes as a string or as blocks.
type content []struct {
	Type, Text string
	Content    content
	Input      struct{ Command string }
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte(`[{"text":`), data, []byte(`}]`))
	}
	type blocks content
	return json.Unmarshal(data, (*blocks)(c))
}

func (c content) text() (text string) {
	for _, block := range c {
		text += block.Text + block.Content.text() + "\n"
	}
	return text
}

func read(r rig.Request) (c conversation, err error) {
	var call struct {
		Messages []struct {
			Role    string
			Content content
		}
	}
	err = json.Unmarshal([]byte(r.Body), &call)
	for _, message := range call.Messages {
		text := message.Content.text()
		c.text, c.news = c.text+text, c.news+text
		if message.Role == "assistant" {
			c.news, c.answered = "", ""
		}
		for _, block := range message.Content {
			if block.Type == "tool_use" {
				c.commands, c.answered = append(c.commands, block.Input.Command), block.Input.Command
			}
		}
	}
	return c, err
}

func (c conversation) steps() (steps []step) {
	for _, m := range stepLine.FindAllStringSubmatch(c.text, -1) {
		if s := (step{name: m[1], isJob: m[2] != ""}); !slices.Contains(steps, s) {
			steps = append(steps, s)
		}
	}
	return steps
}

func (c conversation) isDone(s step) bool { return timesDone(c.text, s) > 0 }

func timesDone(text string, s step) int { return strings.Count(text, doneLine(s)) }

func (c conversation) hasTried(s step) bool {
	return slices.Contains(c.commands, s.command()) || strings.Contains(c.text, triedLine(s))
}

func doneLine(s step) string  { return "Step " + s.name + " is done" }
func triedLine(s step) string { return "Step " + s.name + " was started." }

// hasJustRun reports whether the news is a command's result, with no word of a job that outdates it.
func (c conversation) hasJustRun(command string) bool {
	return c.answered == command && !strings.Contains(c.news, "<task-notification>")
}

func (c conversation) summary() string {
	lines := []string{describe(c.steps())}
	for _, s := range c.steps() {
		if c.isDone(s) {
			lines = append(lines, doneLine(s))
		} else if c.hasTried(s) {
			lines = append(lines, triedLine(s))
		}
	}
	return strings.Join(lines, "\n")
}
