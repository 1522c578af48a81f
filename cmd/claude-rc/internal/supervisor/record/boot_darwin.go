package record

import "golang.org/x/sys/unix"

func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid") // Without it, the pid and the start must do.
	return id
}
