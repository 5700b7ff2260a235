package hook

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/text/bounded"
	"github.com/record/record/internal/text/textfile"
)

const maxInput = 64 << 20

// input is what the three agents' runtimes send, as far as it matters here.
type input struct {
	Event    string `json:"hook_event_name"`
	Session  string `json:"session_id"`
	Subagent string `json:"agent_id,omitzero"` // set if the call is not the main agent's
	Dir      string `json:"cwd"`
	Tool     string `json:"tool_name"`
	Args     struct {
		File     string `json:"file_path,omitzero"`
		Notebook string `json:"notebook_path,omitzero"`
		Command  any    `json:"command,omitzero"`
	} `json:"tool_input"`
}

func readInput(stdin io.Reader) (in input, err error) {
	text := textfile.Decode(io.LimitReader(stdin, maxInput))
	// An edit's text may hold half a surrogate pair, and that is no reason to miss its path.
	err = json.UnmarshalDecode(jsontext.NewDecoder(text, jsontext.AllowInvalidUTF8(true)), &in, json.WithUnmarshalers(json.UnmarshalFunc(readCommand)))
	return in, err
}

// readCommand bounds the one member that can hold many values.
func readCommand(text []byte, command *any) error {
	if err := (bounded.JSON{Items: 100_000, Members: 100_000}).Check(text); err != nil {
		return fmt.Errorf("the command %w", err)
	}
	return json.Unmarshal(text, command, jsontext.AllowInvalidUTF8(true))
}

// files returns the absolute paths that a tool call writes. dir is the agent's working folder.
func (r Runtime) files(in input, dir string) (files []string) {
	edits := slices.Contains(r.editors, in.Tool)
	if file := cmp.Or(in.Args.File, in.Args.Notebook); edits && file != "" {
		files = append(files, file)
	}
	words, _ := in.Args.Command.([]any)
	for _, word := range append(words, in.Args.Command) {
		// Codex can also apply a patch from its shell.
		if text, _ := word.(string); edits || strings.Contains(text, "apply_patch") {
			files = append(files, patched(text)...)
		}
	}
	for i, file := range files {
		if !filepath.IsAbs(file) {
			files[i] = filepath.Join(dir, file)
		}
	}
	return files
}

// patched returns the files that a patch in Codex's format names.
func patched(patch string) (files []string) {
	for line := range strings.Lines(patch) {
		for _, header := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			if file, found := strings.CutPrefix(strings.TrimSpace(line), header); found {
				files = append(files, strings.TrimSpace(file))
			}
		}
	}
	return files
}

// output is an answer to any of the three.
type output struct {
	Decision string `json:"decision,omitzero"`
	Reason   string `json:"reason,omitzero"`
	ToPerson string `json:"systemMessage,omitzero"`
	Specific struct {
		Event    string `json:"hookEventName"`
		Context  string `json:"additionalContext,omitzero"`
		Decision string `json:"permissionDecision,omitzero"`
		Reason   string `json:"permissionDecisionReason,omitzero"`
	} `json:"hookSpecificOutput,omitzero"`
}

func (r Runtime) denial(reason string) (out output) {
	if r.after != "" {
		return output{Decision: "deny", Reason: reason}
	}
	out.Specific.Event, out.Specific.Decision, out.Specific.Reason = r.before, "deny", reason
	return out
}

func toModel(event, text string) (out output) {
	if text != "" {
		out.Specific.Event, out.Specific.Context = event, text
	}
	return out
}

func (out output) write(stdout io.Writer) error {
	if out == (output{}) {
		return nil
	}
	return json.MarshalEncode(jsontext.NewEncoder(stdout, jsontext.AllowInvalidUTF8(true)), out)
}
