package proctree

// Split divides the descendants of the Claude with the given pid. A command runs
// in a session of its own; a helper, such as an MCP server, stays in Claude's
// process group. Each passes its kind on to its own descendants. The members must
// be in order of depth.
func Split(members []Process, claude int) (commands, helpers []Process) {
	var group int
	isCommand := map[int]bool{}
	for _, p := range members {
		inherited, below := isCommand[p.Parent]
		switch {
		case p.PID == claude:
			group = p.Group
			continue
		case p.Parent == claude:
			isCommand[p.PID] = p.Group != group
		case below:
			isCommand[p.PID] = inherited
		default:
			continue // a wrapper, or something else that it started
		}
		if isCommand[p.PID] {
			commands = append(commands, p)
		} else {
			helpers = append(helpers, p)
		}
	}
	return commands, helpers
}

// Branches groups processes, in order of depth, under their topmost ancestors among them.
func Branches(processes []Process) [][]Process {
	var branches [][]Process
	index := map[int]int{}
	for _, p := range processes {
		i, below := index[p.Parent]
		if !below {
			i, branches = len(branches), append(branches, nil)
		}
		index[p.PID], branches[i] = i, append(branches[i], p)
	}
	return branches
}
