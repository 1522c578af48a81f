package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

type options struct {
	values map[string]string
	prompt string
}

// switches take no value. The help names --shiny, and nothing names --secret.
var switches = strings.Fields(`-c --continue --verbose --init --shiny --secret
	--dangerously-skip-permissions --allow-dangerously-skip-permissions`)

// parseOptions lets an option swallow the words after it, as the real one does.
func parseOptions(args []string) options {
	o := options{values: map[string]string{}}
	plain := func() bool { return len(args) > 0 && !strings.HasPrefix(args[0], "-") }
	var operands []string
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		switch {
		case word == "--":
			operands, args = append(operands, args...), nil
		case !strings.HasPrefix(word, "-"):
			operands = append(operands, word)
		case slices.Contains(switches, word), strings.HasPrefix(word, "--plugin-dir="):
			o.values[word] = ""
		default:
			o.values[word] = ""
			for more := true; more && plain(); more = word == "--add-dir" {
				o.values[word], args = args[0], args[1:]
			}
		}
	}
	if len(operands) > 0 {
		o.prompt = operands[0]
	}
	if o.has("--dangerously-skip-permissions") {
		o.values["--permission-mode"] = "bypassPermissions"
	}
	return o
}

func (o options) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, found := o.values[name]
		return found
	})
}

func (o options) value(name string) string { return o.values[name] }

func (o options) allowsBypass() bool {
	return o.has("--allow-dangerously-skip-permissions") || o.value("--permission-mode") == "bypassPermissions"
}

var mention = regexp.MustCompile(`@"([^"#]+)"`)

// withAttachments returns a prompt as the model gets it: with the text of each file that it mentions.
func withAttachments(prompt string) string {
	for _, m := range mention.FindAllStringSubmatch(prompt, -1) {
		text, _ := os.ReadFile(m[1]) // The real one leaves out a file that it cannot read.
		prompt += "\n" + string(text)
	}
	return prompt
}
