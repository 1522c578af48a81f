package rig

import "regexp"

// ShiftTab is the key that changes the permission mode.
const ShiftTab = "\x1b[Z"

// Footers has the words of Claude's footer for each mode.
var Footers = map[string]string{
	"plan": "plan mode", "dontAsk": "don't ask", "default": "manual mode",
	"acceptEdits": "accept edits", "auto": "auto mode", "bypassPermissions": "bypass permissions",
}

// FooterLine finds those words on a screen.
var FooterLine = regexp.MustCompile(`(?m)^─+\n  (?:⏸|⏵⏵) (.+?) on`)

// AwaitFooter waits for a footer that names a mode other than the given one, and returns its words.
func (t *Tab) AwaitFooter(otherThan string) (words string) {
	t.T.Helper()
	Await(t.T, "a footer other than "+otherThan, func() bool {
		if m := FooterLine.FindStringSubmatch(t.Screen()); m != nil {
			words = m[1]
		}
		return words != "" && words != otherThan
	})
	return words
}

// CycleTo presses Shift-Tab until the footer names a permission mode.
func (t *Tab) CycleTo(mode string) {
	t.T.Helper()
	for presses, shown := 0, t.AwaitFooter(""); shown != Footers[mode]; presses++ {
		if presses == len(Footers) {
			t.T.Fatalf("%s is not in the Shift-Tab cycle", mode)
		}
		t.Type(ShiftTab)
		shown = t.AwaitFooter(shown)
	}
}
