package launcher

import "slices"

// Mode is a permission mode of Claude Code.
type Mode string

// The modes with a rule of their own.
const (
	ModeDefault Mode = "default"
	ModePlan    Mode = "plan"
	ModeBypass  Mode = "bypassPermissions"
)

var knownModes = []Mode{ModeDefault, ModePlan, ModeBypass, "acceptEdits", "auto", "dontAsk", "manual"}

// SafeMode returns a mode to resume in that is no looser than the user's, and
// whether it is sure to be theirs. Shift-Tab leaves no record until the next
// prompt, so a key typed since the record puts it in doubt.
func (a Args) SafeMode(recorded Mode, typedSince bool) (mode Mode, sure bool) {
	switch {
	case recorded == ModeBypass && !a.allowsBypass():
		return ModeDefault, false
	case slices.Contains(knownModes, recorded) && !typedSince:
		return recorded, true
	case recorded == ModePlan, recorded == "" && a.launchMode() == ModePlan:
		return ModePlan, false
	default:
		return ModeDefault, false
	}
}

func (a Args) launchMode() Mode {
	for _, opt := range slices.Backward(a.options) {
		if opt.name == "--permission-mode" {
			return Mode(opt.value)
		}
	}
	return ""
}

func (a Args) allowsBypass() bool {
	return a.launchMode() == ModeBypass || slices.ContainsFunc(a.options, func(opt option) bool {
		return opt.name == "--dangerously-skip-permissions" || opt.name == "--allow-dangerously-skip-permissions"
	})
}
