package rig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"claude-rc/notify"
)

// Model is a scripted Messages API for the real Claude Code.
type Model struct {
	t      testing.TB
	script func(Request) Reply

	mu       sync.Mutex
	requests []Request
}

// Request is one call of the model in a conversation or a subagent.
type Request struct {
	At      time.Time
	Model   string
	Body    string // the whole of it, as JSON
	First   string // the first user message, as JSON
	Last    string // and the last
	Replies int    // how many times the model has spoken before
}

// Says reports whether the last user message holds the text.
func (r Request) Says(text string) bool { return strings.Contains(r.Last, text) }

// Reply is what the model answers: an error, a stream that hangs, or text and a tool call.
type Reply struct {
	Status int
	Hang   bool
	Tool   string
	Input  map[string]string
	Text   string
	After  time.Duration
}

// Bash returns a call of the Bash tool.
func Bash(command string) Reply {
	return Reply{Tool: "Bash", Input: map[string]string{"command": command}}
}

// Requests returns those whose last user message holds the text.
func (m *Model) Requests(text string) []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.requests), func(r Request) bool { return !r.Says(text) })
}

// AwaitRequest waits for the nth such request, counting from 1.
func (m *Model) AwaitRequest(text string, n int) Request {
	m.t.Helper()
	Await(m.t, "the model to be told "+text, func() bool { return len(m.Requests(text)) >= n })
	return m.Requests(text)[n-1]
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var call struct {
		Model    string
		Tools    []json.RawMessage
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
	}
	if r.URL.Path != "/v1/messages" || json.Unmarshal(body, &call) != nil {
		http.NotFound(w, r)
		return
	}
	reply := Reply{Text: "A title"} // a call without tools is on the side
	if len(call.Tools) > 0 {
		request := Request{At: time.Now(), Model: call.Model, Body: string(body)}
		for _, message := range call.Messages {
			switch message.Role {
			case "user":
				request.Last = string(message.Content)
				request.First = cmp.Or(request.First, request.Last)
			case "assistant":
				request.Replies++
			}
		}
		m.mu.Lock()
		m.requests = append(m.requests, request)
		m.mu.Unlock()
		reply = m.script(request)
	}
	m.answer(w, r, call.Model, reply)
}

type object = map[string]any

func (m *Model) answer(w http.ResponseWriter, r *http.Request, model string, reply Reply) {
	if reply.Status != 0 {
		w.Header().Set("X-Should-Retry", "false")
		w.WriteHeader(reply.Status)
		kind := map[int]string{http.StatusUnauthorized: "authentication_error", http.StatusTooManyRequests: "rate_limit_error"}[reply.Status]
		_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": kind, "message": "as scripted"}})
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind string, event object) {
		event["type"] = kind
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
		_ = http.NewResponseController(w).Flush()
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	send("message_start", object{"message": object{
		"id": "msg_" + notify.NewID(), "type": "message", "role": "assistant", "model": model, "content": []object{}, "usage": usage,
	}})
	if reply.Hang {
		reply.After = time.Hour
	}
	select {
	case <-time.After(reply.After):
	case <-r.Context().Done():
		return
	case <-m.t.Context().Done():
		return
	}

	index, stop := 0, "end_turn"
	sendBlock := func(block, delta object) {
		send("content_block_start", object{"index": index, "content_block": block})
		send("content_block_delta", object{"index": index, "delta": delta})
		send("content_block_stop", object{"index": index})
		index++
	}
	if reply.Text != "" {
		sendBlock(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": reply.Text})
	}
	if reply.Tool != "" {
		input, _ := json.Marshal(reply.Input)
		sendBlock(object{"type": "tool_use", "id": "toolu_" + notify.NewID(), "name": reply.Tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": string(input)})
		stop = "tool_use"
	}
	send("message_delta", object{"delta": object{"stop_reason": stop}, "usage": usage})
	send("message_stop", object{})
}
