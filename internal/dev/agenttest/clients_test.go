package agenttest

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
)

// A client is how one of the programs is set up and started, and what it calls its tools.
type client struct {
	name string
	// setUp does what a user would by answering the program's dialogs, and points it at the model.
	setUp func(s *scene)
	args  func(prompt string) []string
	write func(file string) toolCall
	mcp   func(tool string, input object) toolCall
}

// The programs want a key, and the model takes any.
const noKey = "not-a-key"

var claude = client{
	name: "claude",
	setUp: func(s *scene) {
		s.env = append(s.env, "ANTHROPIC_BASE_URL="+s.model.URL, "ANTHROPIC_API_KEY="+noKey,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1",
			"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1")
		trusted := object{"hasTrustDialogAccepted": true, "enabledMcpjsonServers": []string{"record"}}
		s.save(".claude.json", encode(object{"hasCompletedOnboarding": true, "projects": object{s.repo: trusted, s.worktree: trusted}}))
	},
	args: func(prompt string) []string {
		return []string{"-p", prompt, "--permission-mode", "default", "--allowedTools", "Write,Agent,mcp__record"}
	},
	write: func(file string) toolCall {
		return toolCall{name: "Write", arguments: object{"file_path": file, "content": "new\n"}}
	},
	mcp: func(tool string, input object) toolCall {
		return toolCall{name: "mcp__record__" + tool, arguments: input}
	},
}

var codex = client{
	name: "codex",
	setUp: func(s *scene) {
		config := fmt.Sprintf(`model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
[analytics]
enabled = false
[feedback]
enabled = false
[otel]
metrics_exporter = "none"
[features]
apps = false
plugins = false
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
[projects.%q]
trust_level = "trusted"
`, s.model.URL, s.repo)
		s.save(".codex/config.toml", config)
		s.save(".codex/config.toml", config+s.approveCodexHooks())
	},
	args: func(prompt string) []string { return []string{"exec", "--sandbox", "workspace-write", prompt} },
	write: func(file string) toolCall {
		return toolCall{name: "exec_command", arguments: object{"cmd": "apply_patch <<'END'\n*** Begin Patch\n*** Add File: " + file + "\n+new\n*** End Patch\nEND"}}
	},
	mcp: func(tool string, input object) toolCall {
		return toolCall{namespace: "mcp__record", name: tool, arguments: input}
	},
}

var gemini = client{
	name: "gemini",
	setUp: func(s *scene) {
		s.env = append(s.env, "GOOGLE_GEMINI_BASE_URL="+s.model.URL, "GEMINI_API_KEY="+noKey, "GEMINI_CLI_NO_RELAUNCH=true")
		s.save(".gemini/settings.json", encode(object{
			"security":  object{"auth": object{"selectedType": "gemini-api-key"}},
			"general":   object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			"privacy":   object{"usageStatisticsEnabled": false},
			"telemetry": object{"enabled": false},
			"tools":     object{"useRipgrep": false},
		}))
		s.save(".gemini/trustedFolders.json", encode(object{s.worktree: "TRUST_FOLDER"}))
	},
	args: func(prompt string) []string {
		return []string{"--prompt", prompt, "--model", "scripted", "--allowed-tools", "write_file,mcp_record_work"}
	},
	write: func(file string) toolCall {
		return toolCall{name: "write_file", arguments: object{"file_path": file, "content": "new\n"}}
	},
	mcp: func(tool string, input object) toolCall {
		return toolCall{name: "mcp_record_" + tool, arguments: input}
	},
}

func (s *scene) save(name, text string) {
	file := filepath.Join(s.home, name)
	check(s.t, os.MkdirAll(filepath.Dir(file), 0o777))
	check(s.t, os.WriteFile(file, []byte(text), 0o666))
}

// approveCodexHooks returns the settings that approving the first worktree's hooks under /hooks writes.
func (s *scene) approveCodexHooks() (settings string) {
	server := s.command(s.repo, filepath.Join(programs, "codex"), "app-server")
	requests, err := server.StdinPipe()
	check(s.t, err)
	replies, err := server.StdoutPipe()
	check(s.t, err)
	check(s.t, server.Start())
	defer func() { _, _ = requests.Close(), server.Wait() }()
	fmt.Fprintln(requests, encode(object{"id": 1, "method": "initialize", "params": object{"clientInfo": object{"name": "test", "version": "1"}}}))
	fmt.Fprintln(requests, encode(object{"method": "initialized"}))
	fmt.Fprintln(requests, encode(object{"id": 2, "method": "hooks/list", "params": object{"cwds": []string{s.repo}}}))
	for lines := bufio.NewScanner(replies); lines.Scan(); {
		var reply struct {
			ID     int `json:"id"`
			Result struct {
				Data []struct {
					Hooks []struct {
						Key  string `json:"key"`
						Hash string `json:"currentHash"`
					} `json:"hooks"`
				} `json:"data"`
			} `json:"result"`
		}
		if check(s.t, json.Unmarshal(lines.Bytes(), &reply)); reply.ID != 2 {
			continue
		}
		for _, folder := range reply.Result.Data {
			for _, h := range folder.Hooks {
				settings += fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", h.Key, h.Hash)
			}
		}
		return settings
	}
	s.t.Fatal("Codex did not list its hooks")
	return ""
}
