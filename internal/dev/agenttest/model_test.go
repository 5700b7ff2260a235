package agenttest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
)

type object = map[string]any

// A toolCall is a model's turn. Without a name, the model has finished.
type toolCall struct {
	namespace, name string
	arguments       object
	text            string // in place of arguments, for a tool that takes free text
}

// A step gives the model's next turn, from the request that asks for it.
type step func(request string) toolCall

// A conversation is told from the others by its prompt.
type conversation struct {
	prompt   string
	steps    []step
	requests []string
}

// last is all that the model had been told by the end.
func (c *conversation) last() string { return strings.Join(c.requests[max(len(c.requests)-1, 0):], "") }

// A model speaks each of the three protocols. It is also the programs' proxy, and refuses to be one.
type model struct {
	*httptest.Server
	t *testing.T

	mu            sync.Mutex
	conversations []*conversation
	turns         int
}

func newModel(t *testing.T) *model {
	m := &model{t: t}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	return m
}

// expect adds a conversation. One whose steps quote another's prompt must be added first.
func (m *model) expect(prompt string, steps ...step) *conversation {
	m.mu.Lock()
	defer m.mu.Unlock()
	c := &conversation{prompt: prompt, steps: steps}
	m.conversations = append(m.conversations, c)
	return c
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch path := r.URL.Path; {
	case r.Method == http.MethodConnect || r.URL.IsAbs():
		m.t.Errorf("the program tried to reach %s", r.Host)
		http.Error(w, "there is no network here", http.StatusForbidden)
	case strings.HasSuffix(path, "/messages"):
		id, call := m.next(body)
		answerAsAnthropic(w, id, call)
	case strings.HasSuffix(path, "/responses"):
		id, call := m.next(body)
		answerAsOpenAI(w, id, call)
	case strings.HasSuffix(path, ":streamGenerateContent"):
		_, call := m.next(body)
		answerAsGoogle(w, call)
	default:
		http.NotFound(w, r)
	}
}

func (m *model) next(body []byte) (id string, call toolCall) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turns++
	id = fmt.Sprint("turn_", m.turns)
	_ = os.WriteFile(filepath.Join(m.t.ArtifactDir(), id+".json"), body, 0o666)
	var request struct {
		Tools []any `json:"tools"`
	}
	// A request that offers no tools is for a title or the like.
	_ = json.Unmarshal(body, &request)
	for _, c := range m.conversations {
		if len(request.Tools) > 0 && strings.Contains(string(body), c.prompt) {
			if c.requests = append(c.requests, string(body)); len(c.requests) <= len(c.steps) {
				call = c.steps[len(c.requests)-1](string(body))
			}
			break
		}
	}
	return id, call
}

func encode(value any) string {
	text, _ := json.Marshal(value, json.Deterministic(true))
	return string(text)
}

func stream(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if kind, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

func answerAsAnthropic(w http.ResponseWriter, id string, call toolCall) {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "Finished."}, "end_turn"
	if call.name != "" {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": call.name, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": encode(call.arguments)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	stream(w,
		object{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
		object{"type": "message_stop"})
}

func answerAsOpenAI(w http.ResponseWriter, id string, call toolCall) {
	item := object{"type": "message", "role": "assistant", "id": id, "content": []object{{"type": "output_text", "text": "Finished."}}}
	if call.text != "" {
		item = object{"type": "custom_tool_call", "call_id": id, "name": call.name, "input": call.text}
	} else if call.name != "" {
		item = object{"type": "function_call", "call_id": id, "name": call.name, "arguments": encode(call.arguments)}
	}
	if call.namespace != "" {
		item["namespace"] = call.namespace
	}
	stream(w,
		object{"type": "response.created", "response": object{"id": id}},
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": object{"id": id, "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}})
}

func answerAsGoogle(w http.ResponseWriter, call toolCall) {
	part := object{"text": "Finished."}
	if call.name != "" {
		part = object{"functionCall": object{"name": call.name, "args": call.arguments}}
	}
	stream(w, object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	})
}
