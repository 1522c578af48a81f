// An idle tab would otherwise read its cgroup's CPU limit each time it wakes.
//go:debug updatemaxprocs=0

// Command claude-rc runs Claude Code with Remote Control in this terminal tab,
// brings the conversation back when it stalls, and tells your phone.
package main

import (
	"os"

	"claude-rc/cmd/claude-rc/internal/cli"
)

// version is set by the build.
var version = "dev"

func main() { os.Exit(cli.Main(version, os.Args[1:])) }
