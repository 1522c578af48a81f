#!/bin/sh
# Takes the stand-in through a cure without a kill and then through a restart, under the
# real supervisor and in a HOME of its own. $1 is the folder that holds both programs.
set -eu
bin=$1
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
mkdir "$home/my-app" "$home/stand-in"
cd "$home/my-app"
echo 'think 1s; say The API is back, so I am going on.; think 2s; ask rm -rf build' >"$home/stand-in/nudges"
echo 'think 2s; say That command never ran, so I will ask again later.; think 2s; exit 0' >"$home/stand-in/resumes"

claude_rc() {
	env -i HOME="$home" PATH=/usr/bin:/bin TERM="${TERM-dumb}" TZ="${TZ-:/etc/localtime}" NO_COLOR="${NO_COLOR-}" \
		STANDIN_DIR="$home/stand-in" CLAUDE_CODE_TMPDIR="$home" CLAUDE_RC_KEEP_AWAKE=false CLAUDE_RC_MAX_BACKOFF=18s \
		"$bin/claude-rc" "$@"
}

echo 'A stand-in for Claude Code will meet an overloaded API, and then ask for a'
echo 'permission. Touch nothing.'
sleep 3
claude_rc --claude "$bin/stand-in" --notify none --waiting-timeout 8s 'do think 1s; error 529 Overloaded'
printf '\n$ claude-rc history\n'
claude_rc history
