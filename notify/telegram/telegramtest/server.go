// Package telegramtest is a strict fake of Telegram's Bot API. It refuses what the
// real service refuses, and fails the test on a request that breaks the contract.
package telegramtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// The bot, and the people that it knows.
const (
	Token    = "123456:AAsecretBotToken_for-tests"
	Username = "stand_in_bot"
	Owner    = int64(4242)
	Group    = int64(-100777)
)

// Message is a message that the bot has sent.
type Message struct {
	ID, Chat, Thread, ReplyTo int64
	Text                      string // as it is now
	File                      string // the content of a document, which has no text
	Silent                    bool
	Entities                  []Entity
	Buttons                   []Button // as they are now
	At                        time.Time
	EditedAt                  time.Time // zero unless the text has been edited
}

// Entity is a span of formatting.
type Entity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
}

// Button is a button under a message.
type Button struct {
	Text, URL string
	Data      string `json:"callback_data"`
}

// Refusal is an error that the API answers with.
type Refusal struct {
	Code        int
	Description string
	RetryAfter  int
	MigrateTo   int64
}

// Server is the fake.
type Server struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	messages []Message
	menu     []string
	refuse   func(method string, chat int64) *Refusal
	polls
}

// New starts a fake on loopback.
func New(t testing.TB) *Server {
	s := &Server{t: t, polls: polls{nextUpdate: 5000, presses: map[string]bool{}, arrived: make(chan struct{})}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Refuse makes the API answer with what the function returns, where that is not nil.
func (s *Server) Refuse(refuse func(method string, chat int64) *Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refuse = refuse
}

// Messages returns all that the bot has sent.
func (s *Server) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages)
}

// Menu returns the commands in the bot's menu.
func (s *Server) Menu() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.menu)
}

type object = map[string]any

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	result, refusal := s.call(r)
	reply := object{"ok": true, "result": result}
	if refusal != nil {
		w.WriteHeader(refusal.Code)
		reply = object{"ok": false, "error_code": refusal.Code, "description": refusal.Description,
			"parameters": object{"retry_after": refusal.RetryAfter, "migrate_to_chat_id": refusal.MigrateTo}}
	}
	_ = json.NewEncoder(w).Encode(reply) // the client may have been killed
}

func (s *Server) call(r *http.Request) (result any, refusal *Refusal) {
	method, authorized := strings.CutPrefix(r.URL.Path, "/bot"+Token+"/")
	if !authorized {
		return nil, &Refusal{Code: http.StatusUnauthorized, Description: "Unauthorized"}
	}
	if err := r.ParseMultipartForm(1 << 20); err != nil && method != "getMe" {
		return nil, &Refusal{Code: http.StatusBadRequest, Description: "Bad Request: cut short"}
	}
	_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a client that leaves
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refuse != nil {
		scope := decode[struct {
			Chat int64 `json:"chat_id"`
		}](r, "scope")
		if refusal := s.refuse(method, cmp.Or(number(r, "chat_id"), scope.Chat)); refusal != nil {
			return nil, refusal
		}
	}
	switch method {
	case "getMe":
		return object{"id": 123456, "is_bot": true, "first_name": "Stand-in", "username": Username}, nil
	case "getUpdates":
		return s.getUpdates(r)
	case "sendMessage":
		return s.send(r, s.readText)
	case "sendDocument":
		return s.send(r, s.readFile)
	case "editMessageText":
		return s.edit(r, s.readText)
	case "editMessageReplyMarkup":
		return s.edit(r, s.readButtons)
	case "answerCallbackQuery":
		return s.answerPress(r)
	case "setMyCommands":
		return s.setMenu(r)
	default:
		return nil, s.violation("unknown method %s", method)
	}
}

func (s *Server) violation(format string, args ...any) *Refusal {
	s.t.Errorf("Telegram's contract is broken: "+format, args...)
	return &Refusal{Code: http.StatusBadRequest, Description: "Bad Request: " + fmt.Sprintf(format, args...)}
}

func number(r *http.Request, key string) int64 {
	n, _ := strconv.ParseInt(r.FormValue(key), 10, 64)
	return n
}

func decode[T any](r *http.Request, key string) (value T) {
	_ = json.Unmarshal([]byte(r.FormValue(key)), &value) // a missing field is its zero value
	return value
}

func (s *Server) setMenu(r *http.Request) (any, *Refusal) {
	s.menu = nil
	for _, c := range decode[[]struct{ Command, Description string }](r, "commands") {
		if c.Command != strings.ToLower(c.Command) || len(c.Command) > 32 || c.Description == "" || len(c.Description) > 256 {
			return nil, s.violation("bad command %+v", c)
		}
		s.menu = append(s.menu, c.Command)
	}
	return true, nil
}

func chat(id int64) object {
	if id < 0 {
		return object{"id": id, "type": "supergroup"}
	}
	return object{"id": id, "type": "private"}
}
