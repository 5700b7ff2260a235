package mcpentry

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/record/record/internal/agent/localfile"
)

const (
	firstLine = "# record mcp install keeps the lines from here"
	lastLine  = "# to here."
)

// Codex starts a server with hardly any variables but those that its entry lists.
var passedOn = slices.Concat(secrets, []string{
	"RECORD_ACTOR", "RECORD_CA", "RECORD_CACHE", "RECORD_CONFIG", "RECORD_LOCK_WAIT", "RECORD_PRIVATE", "RECORD_WORKSPACE",
	"XDG_CACHE_HOME", "XDG_CONFIG_HOME",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "PGHOST", "PGPORT", "PGUSER", "PGDATABASE", "PGPASSFILE", "PGSSLMODE", "PGSSLROOTCERT",
	"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_PROFILE", "AWS_CA_BUNDLE", "AWS_EC2_METADATA_DISABLED",
})

// inTOML is the format of Codex. The entry is a block of lines between two comments, so that no other line changes.
type inTOML struct{}

// splitTOML returns the entry, and all the other settings.
func splitTOML(text []byte) (entry, others map[string]any, err error) {
	others = map[string]any{}
	if err := toml.Unmarshal(text, &others); err != nil {
		return nil, nil, fmt.Errorf("it is not TOML: %w", err)
	}
	servers, isTable := others["mcp_servers"].(map[string]any)
	entry, _ = servers[name].(map[string]any)
	if delete(servers, name); isTable && len(servers) == 0 {
		delete(others, "mcp_servers")
	}
	return entry, others, nil
}

func (inTOML) read(text []byte) (command []string, err error) {
	entry, _, err := splitTOML(text)
	if entry == nil {
		return nil, err
	}
	args, _ := entry["args"].([]any)
	for _, word := range append([]any{entry["command"]}, args...) {
		command = append(command, fmt.Sprint(word))
	}
	return command, nil
}

func (inTOML) write(text []byte, command []string) ([]byte, bool, error) {
	entry, others, err := splitTOML(text)
	if err != nil {
		return nil, false, err
	}
	newline := []byte(localfile.Newline(text))
	before, rest, _ := bytes.Cut(text, []byte(firstLine))
	_, after, whole := bytes.Cut(rest, []byte(lastLine))
	if !whole && entry != nil {
		return nil, false, errors.New("it has a table mcp_servers.record that was written by hand, and must be removed")
	}
	var block []byte
	if command != nil {
		// What the user has added to the entry stays.
		if entry == nil {
			entry = map[string]any{"env_vars": passedOn}
		}
		entry["command"], entry["args"] = command[0], command[1:]
		var body bytes.Buffer
		if err := toml.NewEncoder(&body).SetTablesInline(true).Encode(entry); err != nil {
			return nil, false, err
		}
		block = bytes.ReplaceAll(fmt.Appendf(nil, "%s\n[mcp_servers.%s]\n%s%s\n", firstLine, name, &body, lastLine), []byte("\n"), newline)
		if len(before) > 0 && !bytes.HasSuffix(before, []byte("\n")) {
			block = slices.Concat(newline, block)
		}
	}
	changed := slices.Concat(before, block, bytes.TrimPrefix(after, newline))
	if left, kept, err := splitTOML(changed); err != nil || !reflect.DeepEqual(others, kept) || (left == nil) != (command == nil) {
		return nil, false, errors.New("a table mcp_servers.record cannot be edited in it without changing other settings")
	}
	return changed, len(bytes.TrimSpace(changed)) == 0, nil
}
