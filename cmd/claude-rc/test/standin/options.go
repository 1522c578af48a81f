package main

import (
	"slices"
	"strings"
)

type options struct {
	values map[string]string
	prompt string
}

// parseOptions lets an option swallow the words after it, as the real one does.
func parseOptions(args []string) options {
	o := options{values: map[string]string{}}
	plain := func() bool { return len(args) > 0 && !strings.HasPrefix(args[0], "-") }
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		switch {
		case word == "--":
			o.prompt, args = strings.Join(args, " "), nil
		case !strings.HasPrefix(word, "-"):
			o.prompt = word
		case slices.Contains([]string{"-c", "--continue", "--verbose", "--shiny", "--dangerously-skip-permissions"}, word):
			o.values[word] = ""
		default:
			o.values[word] = ""
			for more := true; more && plain(); more = word == "--add-dir" {
				o.values[word], args = args[0], args[1:]
			}
		}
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
