package launcher

import "claude-rc/launcher/internal/cmdline"

type (
	// Args is the user's command line for Claude, read as Claude reads it. Its methods
	// First and Resume give the arguments of the first run and of a restart.
	Args = cmdline.Args
	// Resume describes a conversation to come back to.
	Resume = cmdline.Resume
	// Options maps the names of Claude's options to their arity.
	Options = cmdline.Options
	// Arity says how many values an option of Claude's takes.
	Arity = cmdline.Arity
	// Mode is a permission mode of Claude Code.
	Mode = cmdline.Mode
)

// The arities. An option that is not known is read as Optional.
const (
	Optional   = cmdline.Optional
	NoValue    = cmdline.NoValue
	OneValue   = cmdline.OneValue
	ManyValues = cmdline.ManyValues
)

// The permission modes.
const (
	ModePlan        = cmdline.ModePlan
	ModeDontAsk     = cmdline.ModeDontAsk
	ModeDefault     = cmdline.ModeDefault
	ModeAcceptEdits = cmdline.ModeAcceptEdits
	ModeAuto        = cmdline.ModeAuto
	ModeBypass      = cmdline.ModeBypass
)

// Modes returns the permission modes that we know, strictest first.
func Modes() []Mode { return cmdline.Modes() }

// ParseArgs reads a command line.
func ParseArgs(words []string, known Options) Args { return cmdline.ParseArgs(words, known) }

// KnownOptions returns the options of Claude Code 2.1.358.
func KnownOptions() Options { return cmdline.KnownOptions() }
