package escape

// Reset undoes every setting that Claude Code is known to make, and changes nothing
// on a terminal that has none of them. Leaving the alternate screen moves the cursor
// to where it was last saved, so it is saved first; each screen has its own.
const Reset = "\x18\x1b7" +
	"\x1b[<16u\x1b[?1049l\x1b[<16u\x1b[>4m" + // the kitty keyboard of both screens, and modifyOtherKeys
	"\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l\x1b[?1006l\x1b[?2004l\x1b[?2026l\x1b[?2031l" +
	"\x1b7\x1b[r\x1b8\x1b[?7h\x1b[?25h\x1b[0m"
