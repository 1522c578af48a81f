// Package inbox talks to the socket on which Claude Code takes messages from other programs.
package inbox

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"time"
)

const (
	// sendTimeout bounds a send, which the socket's buffer takes at once unless it is full.
	sendTimeout = 500 * time.Millisecond
	// linger is how long a sender stays connected, so that Claude can ask the kernel who it is.
	linger = 15 * time.Second
)

// Knock connects, says nothing, and waits until Claude hangs up. Only its main thread
// does that, so a frozen Claude keeps the caller waiting until ctx ends.
func Knock(ctx context.Context, socket string) error {
	conn, err := dial(ctx, socket)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	return finish(conn)
}

// Send hands over one message without waiting for Claude, which gives no reply. The
// message waits for the end of a turn, and has no authority of the user's.
func Send(socket, text string) error {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	ctx, cancel := context.WithTimeout(context.Background(), sendTimeout)
	defer cancel()
	conn, err := dial(ctx, socket)
	if err != nil {
		return err
	}
	_ = conn.SetWriteDeadline(time.Now().Add(sendTimeout))
	_ = conn.SetReadDeadline(time.Now().Add(linger))
	err = json.NewEncoder(conn).Encode(struct {
		Type    string  `json:"type"`
		Message message `json:"message"`
	}{"user", message{"user", text}})
	if err != nil {
		_ = conn.Close()
		return fmt.Errorf("cannot write to the inbox: %w", err)
	}
	go func() { _ = finish(conn) }() // the transcript shows whether it arrived
	return nil
}

func dial(ctx context.Context, socket string) (*net.UnixConn, error) {
	conn, err := new(net.Dialer).DialUnix(ctx, "unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return nil, fmt.Errorf("cannot reach the inbox: %w", err)
	}
	return conn, nil
}

// finish ends our side of a connection, and waits for the end of the other.
func finish(conn *net.UnixConn) error {
	defer conn.Close()
	if err := conn.CloseWrite(); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, conn)
	return err
}
