package mcpentry

import (
	"fmt"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/record/record/internal/agent/localfile"
)

const section, pointer = "mcpServers", "/mcpServers/" + name

// secrets are the variables that may look like credentials, which a runtime withholds unless the entry asks for them.
var secrets = []string{
	"RECORD_LEDGER", "RECORD_KEY", "RECORD_SIGNING_KEY", "SSH_AUTH_SOCK", "PGPASSWORD",
	"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_SHARED_CREDENTIALS_FILE",
}

// inJSON is the format of Claude Code and Gemini CLI.
type inJSON struct {
	variable string // how a value refers to a variable of the runtime's
}

func parseJSON(text []byte) (*localfile.JSON, error) {
	return localfile.ParseJSON(text, section, map[string]hujson.Kind{pointer: '{', pointer + "/env": '{'})
}

func (inJSON) read(text []byte) (command []string, err error) {
	j, err := parseJSON(text)
	if err != nil || j.Tree.Find(pointer) == nil {
		return nil, err
	}
	command = []string{localfile.Text(j.Tree.Find(pointer + "/command"))}
	for _, arg := range localfile.Elements(j.Tree.Find(pointer + "/args")) {
		command = append(command, localfile.Text(&arg))
	}
	return command, nil
}

func (f inJSON) write(text []byte, command []string) ([]byte, bool, error) {
	j, err := parseJSON(text)
	if err != nil {
		return nil, false, err
	}
	if command == nil {
		j.Remove(pointer, 1)
		return j.Tree.Pack(), j.Empty(), nil
	}
	object := func(in *hujson.Value, depth int, name string) *hujson.Value {
		return j.Member(in, depth, name, &hujson.Object{AfterExtra: j.Indent(depth)})
	}
	entry := object(object(&j.Tree, 1, section), 2, name)
	if had, _ := f.read(text); !slices.Equal(had, command) {
		args, err := j.Format(command[1:], 3)
		if err != nil {
			return nil, false, err
		}
		j.Member(entry, 3, "command", nil).Value = hujson.String(command[0])
		j.Member(entry, 3, "args", nil).Value = args.Value
	}
	env := object(entry, 3, "env")
	for _, variable := range secrets {
		j.Member(env, 4, variable, hujson.String(fmt.Sprintf(f.variable, variable)))
	}
	return j.Tree.Pack(), false, nil
}
