//go:build real

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"claude-rc/cmd/claude-rc/internal/config"
	"claude-rc/cmd/claude-rc/internal/supervisor/control"
	"claude-rc/cmd/claude-rc/test/rig"
	"claude-rc/notify"
	"claude-rc/notify/order"
	"claude-rc/notify/telegram/telegramtest"
)

// firstRelease returns the program that `make test-upgrade` has built from that release's commit.
func firstRelease(t *testing.T) string {
	program := os.Getenv("RIG_FIRST_RELEASE")
	if program == "" {
		t.Fatal("RIG_FIRST_RELEASE is not set; run `make test-upgrade`")
	}
	return program
}

// output runs a program that is to succeed and to have no complaint.
func output(w *rig.World, program string, args ...string) string {
	w.T.Helper()
	var complaint strings.Builder
	cmd := w.Command(program, args...)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil || complaint.Len() > 0 {
		w.T.Fatalf("%s %v: %v\n%s%s", program, args, err, out, &complaint)
	}
	return string(out)
}

// firstConfig sets every key of the first release.
const firstConfig = `notify = "telegram,ntfy,pushover,slack,discord,webhook"
no_desktop = true
waiting_timeout = "3m"
busy_timeout = 900
frozen_timeout = "45s"
kill_grace = "7s"
no_restart = true
resume_prompt = "Weiter, bitte."
claude = "/opt/claude"
remote_keys = true
start_timeout = "70s"
link_timeout = "4m"
max_backoff = "50s"
keep_awake = false
history_days = 30

[telegram]
token = "` + telegramtest.Token + `"
chat_id = "4242"
user_id = 4242
thread_id = 9
commands = false
api_url = "{telegram}"

[ntfy]
url = "{server}/topic"
token = "tk_ntfy"

[pushover]
token = "application"
user = "someone"
api_url = "{server}/pushover"

[slack]
url = "{server}/services/T/B/slack"

[discord]
url = "{server}/api/webhooks/1/discord"

[webhook]
url = "{server}/hook"
token = "hook-secret"

[heartbeat]
url = "{server}/beat"
interval = "5m"
`

func TestFirstReleaseConfigOpensWhole(t *testing.T) {
	w := world(t, "telegram_token=", "telegram_chat_id=")
	var mu sync.Mutex
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		last := path.Base(r.URL.Path) // this build names a version of Discord's API before it
		if last != "beat" {           // its `test` also tries the heartbeat
			requests = append(requests, last+" "+r.Header.Get("Authorization"))
		}
		if last == "slack" {
			fmt.Fprint(reply, "ok")
		} else {
			fmt.Fprint(reply, `{"status": 1, "id": "1", "event": "message"}`)
		}
	}))
	defer server.Close()
	w.Set("pushover_api_url=" + server.URL + "/pushover")
	text := strings.NewReplacer("{server}", server.URL, "{telegram}", w.Telegram.URL).Replace(firstConfig)
	w.Write(w.Path("config.toml"), text)

	sentBy := func(program string) string {
		output(w, program, "test")
		mu.Lock()
		defer mu.Unlock()
		sent := slices.Sorted(slices.Values(requests))
		equal(t, "requests", len(sent), 5)
		requests = nil
		return strings.Join(sent, "\n")
	}
	before := sentBy(firstRelease(t))
	equal(t, "where alerts go", sentBy(rig.Program), before)
	equal(t, "Telegram messages", len(w.Telegram.Messages()), 2)
	equal(t, "the file", rig.Read(w.Path("config.toml")), text)

	s, err := config.Load(config.Home(w.Path("")), func(string) string { return "" }, nil)
	rig.Must(t, err)
	equal(t, "times", fmt.Sprint(s.Rules.Waiting, s.Rules.Busy, s.Rules.Frozen, s.KillGrace, s.Rules.Start, s.Rules.Link, s.MaxBackoff, s.Keep(), s.Heartbeat.Interval),
		"3m0s 15m0s 45s 7s 1m10s 4m0s 50s 720h0m0s 5m0s")
	equal(t, "switches", fmt.Sprint(s.NoDesktop, s.NoRestart, s.RemoteKeys, s.KeepAwake, s.Telegram.Commands), "true true true false false")
	equal(t, "texts", fmt.Sprintln(s.ResumePrompt, s.Claude, s.Heartbeat.URL.Path, s.Pushover.Token, s.Pushover.User),
		"Weiter, bitte. /opt/claude /beat application someone\n")
	equal(t, "pairing", fmt.Sprint(s.Telegram.Chat, s.Telegram.User, s.Telegram.Thread), "4242 4242 9")
}

func TestFirstReleaseHistoryOpensWhole(t *testing.T) {
	w, first := world(t, "waiting_timeout=1s"), firstRelease(t)
	tab := w.NewTab("app").Start(first, "do ask")
	w.AwaitMessage(0, "is back")
	tab.Phone("do error 401 expired")
	w.AwaitMessage(0, "needs you")
	rig.Await(t, "every result", func() bool { return strings.Count(output(w, first, "history", "--json"), `"sent"`) == 4 })
	tab.Close()
	alerts, stats := output(w, first, "history", "--json"), output(w, first, "history", "--json", "--stats")

	equal(t, "the alerts", output(w, rig.Program, "history", "--json"), alerts)
	contains(t, output(w, rig.Program, "history", "--json", "--stats"), strings.TrimSuffix(stats, "}\n"))
	contains(t, output(w, rig.Program, "history"), "app: a prompt, recovered in", "app: an expired login", "claude auth login")
	equal(t, "the alerts, back in the first release", output(w, first, "history", "--json"), alerts)
}

// sideBySide opens a tab of each release, in the projects "old" and "new". The one that is named polls.
func sideBySide(t *testing.T, poller string, settings ...string) (*rig.World, map[string]*rig.Tab) {
	w, tabs := world(t, settings...), map[string]*rig.Tab{}
	programs := map[string]string{"old": firstRelease(t), "new": rig.Program}
	for _, project := range []string{poller, map[string]string{"old": "new", "new": "old"}[poller]} {
		tabs[project] = w.NewTab(project).Start(programs[project])
		rig.Await(t, "a poll", w.Telegram.Polled)
		awaitState(w, project, "idle")
	}
	return w, tabs
}

func TestFirstReleaseTabWorksBesideOurs(t *testing.T) {
	t.Parallel()
	for _, poller := range []string{"old", "new"} {
		t.Run(poller+" polls", func(t *testing.T) {
			w, tabs := sideBySide(t, poller, "remote_keys=true")
			for _, program := range []string{firstRelease(t), rig.Program} {
				contains(t, output(w, program, "status", "--json"), `"project":"old"`, `"project":"new"`)
			}
			contains(t, ask(w, "/status", "old: ").Text, "new: ")
			equal(t, "tabs that status calls older", strings.Count(w.Run("status").Out, "older claude-rc"), 1)

			for project, tab := range tabs {
				ask(w, "/pause "+project, project+": Automatic restarts are off")
				ask(w, "/resume "+project, project+": Automatic restarts are on")
				ask(w, "/screen "+project, project+": This is the screen")
				ask(w, "/restart "+project, project+" is back")
				awaitState(w, project, "idle")

				before := int64(len(w.Telegram.Messages()))
				tab.Phone("do error 401 expired")
				press(w, w.AwaitMessage(before, "claude auth login"), "Restart", project+" is back")
				equal(t, "starts", tab.Starts(), 3)
				ask(w, "/history "+project, project+" is back")
				w.AwaitKinds("command command command command killed resumed blocked command killed resumed", "--project", project)
			}

			ids := func(program string) (ids []int64) {
				for _, record := range rig.Lines[notify.Record](t, output(w, program, "history", "--json")) {
					ids = append(ids, record.ID)
				}
				return ids[:20] // those that have been waited for
			}
			equal(t, "the first release's view of the history", fmt.Sprint(ids(firstRelease(t))), fmt.Sprint(ids(rig.Program)))
			equal(t, "conflicts", w.Telegram.Conflicts(), 0)
		})
	}
}

func TestFirstReleasePollerCarriesAnApproval(t *testing.T) {
	w, tabs := sideBySide(t, "old", "remote_approve=true", "ask_after=500ms")
	tabs["new"].Phone("do " + requestAct(w, "Bash", `{"command":"make"}`))
	asking := awaitButton(w, 0, "Allow once")
	press(w, asking, "Allow once", "new: Allowed Bash once.")
	tabs["new"].AwaitEvent("ran", 1)
	press(w, asking, "Allow once", "no longer open")
}

// verbs reads the verbs from their source, so that a new one is tested too.
func verbs(t *testing.T) (all []order.Verb) {
	for _, m := range regexp.MustCompile(`\w+ +Verb = "(\w+)"`).FindAllStringSubmatch(rig.Read("../../../../notify/order/order.go"), -1) {
		all = append(all, order.Verb(m[1]))
	}
	if !slices.Contains(all, order.Restart) || !slices.Contains(all, order.Answer) {
		t.Fatalf("the verbs were read as %v", all)
	}
	return all
}

// pressOrder presses a button that gives an order, under a message of its own.
func pressOrder(w *rig.World, o order.Order, answer string) {
	w.T.Helper()
	m := ask(w, "/help", "/pause")
	m.Buttons = []telegramtest.Button{{Text: "button", Data: o.Encode()}}
	press(w, m, "button", answer)
}

func TestFirstReleasePollerPassesEveryButtonOnUnchanged(t *testing.T) {
	w := world(t)
	w.NewTab("old").Start(firstRelease(t))
	rig.Await(t, "a poll", w.Telegram.Polled)
	id, received := control.NewTabID(), make(chan order.Order, 1)
	tab := control.NewServer(control.Dir(w.Path("run")), id, func(_ context.Context, r control.Request, _ int) order.Reply {
		received <- r.Order
		return order.Reply{Done: true, Text: "Received."}
	})
	rig.Must(t, tab.Keep(order.Session{Tab: id}))
	defer tab.Close()

	for _, verb := range verbs(t) {
		o := order.Order{Verb: verb, Tab: id, Run: 12, Ticket: notify.NewID(), Key: "1.2"}
		pressOrder(w, o, "Received.")
		o.Origin, o.Phone = order.FromTelegram, order.Phone{Chat: owner, User: owner}
		equal(t, "the order", <-received, o)
	}
	equal(t, "history", w.Kinds(), "")
}

func TestFirstReleaseTabRefusesEveryNewVerb(t *testing.T) {
	t.Parallel()
	known := []order.Verb{"status", "restart", "wait", "pause", "resume", "screen", "press"}
	for _, poller := range []string{"old", "new"} {
		t.Run(poller+" polls", func(t *testing.T) {
			w, tabs := sideBySide(t, poller, "remote_keys=true")
			old := awaitState(w, "old", "idle")
			for _, verb := range slices.DeleteFunc(verbs(t), func(v order.Verb) bool { return slices.Contains(known, v) }) {
				pressOrder(w, order.Order{Verb: verb, Tab: old.Tab, Run: old.Run, Key: "enter"}, "does not know that command")
			}
			awaitSession(w, "old", "to be as it was", func(s order.Session) bool { return s.Run == old.Run && !s.Paused })
			leftAlone(tabs["old"], "")
			equal(t, "keys that reached Claude", len(tabs["old"].Events("keys")), 0)
		})
	}
}
