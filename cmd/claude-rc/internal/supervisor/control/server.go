// Package control carries orders to a running claude-rc, over a socket that only
// its user can reach. One connection holds one order and one reply, both JSON.
package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"claude-rc/notify"
	"claude-rc/notify/order"
)

const (
	suffix       = ".sock"
	maxOrderSize = 4 << 10
	// exchangeTime bounds a whole exchange. Rendering the screen is the slowest.
	exchangeTime = 8 * time.Second
)

// NewTabID returns an id that names this process, and that no later one will have.
func NewTabID() string { return strconv.Itoa(os.Getpid()) + "-" + notify.NewID()[:4] }

// A Handler answers an order from the process with the given pid.
type Handler func(ctx context.Context, o order.Order, peer int) order.Reply

// Server is one tab's socket.
type Server struct {
	listener *net.UnixListener
	path     string
}

// Listen makes the socket of a tab.
func Listen(dir, tab string) (*Server, error) {
	s := &Server{path: filepath.Join(dir, tab+suffix)}
	err := os.Chmod(dir, 0o700) // the socket is born with the umask's mode
	if err == nil {
		err = withShortPath(s.path, func(path string) (err error) {
			s.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: path})
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the control socket: %w", err)
	}
	s.listener.SetUnlinkOnClose(false)
	return s, os.Chmod(s.path, 0o600)
}

// Serve answers orders until the server is closed.
func (s *Server) Serve(ctx context.Context, handle Handler) {
	for {
		conn, err := s.listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(time.Second) // out of descriptors
			continue
		}
		go answer(ctx, conn, handle)
	}
}

func answer(ctx context.Context, conn *net.UnixConn, handle Handler) {
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, exchangeTime)
	defer cancel()
	_ = conn.SetDeadline(time.Now().Add(exchangeTime))

	var request request
	peer, mine := peerOf(conn)
	// An order that waited in the socket while this process was suspended has been given up on.
	if mine && json.NewDecoder(io.LimitReader(conn, maxOrderSize)).Decode(&request) == nil && time.Now().Before(request.Until) {
		_ = json.NewEncoder(conn).Encode(handle(ctx, request.Order, peer)) // the client may have left
	}
}

type request struct {
	order.Order
	Until time.Time `json:"until"`
}

func peerOf(conn *net.UnixConn) (pid int, mine bool) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, false
	}
	_ = raw.Control(func(fd uintptr) {
		var uid int
		pid, uid, err = peerCredentials(int(fd))
		mine = err == nil && uid == os.Getuid()
	})
	return pid, mine
}

// Close removes the socket.
func (s *Server) Close() error { return errors.Join(os.Remove(s.path), s.listener.Close()) }

// withShortPath goes through a passing link if a path is too long for a socket's address.
func withShortPath(path string, use func(string) error) error {
	const maxAddress = 103 // on macOS
	if len(path) <= maxAddress {
		return use(path)
	}
	private, err := os.MkdirTemp("/tmp", "claude-rc-") // TMPDIR is itself long on macOS
	if err != nil {
		return err
	}
	defer os.RemoveAll(private)
	link := filepath.Join(private, "run")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return err
	}
	return use(filepath.Join(link, filepath.Base(path)))
}
