package control

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"claude-rc/launcher/proctree"
	"claude-rc/notify/order"
)

// Dir is the folder of the sockets, and so reaches every tab.
type Dir string

var socketName = regexp.MustCompile(`^((\d+)-\w+)\.sock$`)

// Tabs returns the pid of each tab that has a socket, by its id.
func (d Dir) Tabs() map[string]int {
	entries, _ := os.ReadDir(string(d))
	tabs := map[string]int{}
	for _, entry := range entries {
		if m := socketName.FindStringSubmatch(entry.Name()); m != nil {
			tabs[m[1]], _ = strconv.Atoi(m[2])
		}
	}
	return tabs
}

// List asks every tab for its state, and clears away the sockets of dead ones.
func (d Dir) List(ctx context.Context) []order.Session {
	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()

	var (
		sessions []order.Session
		mu       sync.Mutex
		asking   sync.WaitGroup
	)
	for tab, pid := range d.Tabs() {
		asking.Go(func() {
			if session, alive := d.ask(ctx, tab, pid); alive {
				mu.Lock()
				defer mu.Unlock()
				sessions = append(sessions, session)
			}
		})
	}
	asking.Wait()
	slices.SortFunc(sessions, func(a, b order.Session) int { return cmp.Or(cmp.Compare(a.Project, b.Project), a.PID-b.PID) })
	return sessions
}

func (d Dir) ask(ctx context.Context, tab string, pid int) (session order.Session, alive bool) {
	reply, err := d.Give(ctx, order.Order{Verb: order.Status, Tab: tab})
	if err == nil {
		return reply.Session, true
	}
	if _, found := proctree.Find(pid); !found && errors.Is(err, syscall.ECONNREFUSED) {
		_ = os.Remove(filepath.Join(string(d), tab+suffix))
	}
	silent := order.Session{
		Tab: tab, PID: pid, Project: "pid " + strconv.Itoa(pid), State: order.Suspended, Link: "unknown", Next: "nothing until fg in its tab",
	}
	return silent, errors.Is(err, os.ErrDeadlineExceeded)
}

// Give sends an order to the tab that it names.
func (d Dir) Give(ctx context.Context, o order.Order) (reply order.Reply, err error) {
	if !socketName.MatchString(o.Tab + suffix) {
		return reply, errors.New("there is no such session")
	}
	ctx, cancel := context.WithTimeout(ctx, exchangeTime)
	defer cancel()
	until, _ := ctx.Deadline()

	err = withShortPath(filepath.Join(string(d), o.Tab+suffix), func(path string) error {
		conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
		if err != nil {
			return err
		}
		defer conn.Close()
		if err := errors.Join(conn.SetDeadline(until), json.NewEncoder(conn).Encode(request{o, until})); err != nil {
			return err
		}
		return json.NewDecoder(conn).Decode(&reply)
	})
	if err != nil {
		return reply, fmt.Errorf("cannot reach the session: %w", err)
	}
	return reply, nil
}
