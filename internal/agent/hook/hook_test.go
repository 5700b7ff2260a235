package hook

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/dev/testenv"
)

var settingsSamples = []string{
	`{"model":"x"}`,
	"{\r\n\t\"b\": 1.50,\r\n\t\"a\": \"<\\u00e9>\"\r\n}\r\n",
	"{\n  // my theme\n  \"theme\": \"dark\" // at night\n}\n",
	`{"hooks": {"Stop": [], "SessionStart": [{"hooks": [{"type": "command", "command": "date"}]} ] } }`,
}

func rewired(t *testing.T, r Runtime, text, command string) string {
	t.Helper()
	s, err := parseSettings(r, []byte(text))
	if err == nil {
		err = s.wire(command)
	}
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return s.Tree.String()
}

func TestWiringIsUndoneToTheByte(t *testing.T) {
	for _, r := range Runtimes[:3] {
		plain, pausing := r.command("/it's here/record", false), r.command("/opt/record", true)
		for _, text := range settingsSamples {
			once := rewired(t, r, text, plain)
			changed := rewired(t, r, once, pausing)
			if rewired(t, r, once, plain) != once || strings.Count(changed, " hook run ") != len(r.wirings()) || strings.Contains(changed, "here") {
				t.Errorf("%s: %q became %q, and then %q", r.Name, text, once, changed)
			}
			if back := rewired(t, r, changed, ""); back != text {
				t.Errorf("%s: %q came back as %q", r.Name, text, back)
			}
		}
	}
}

func TestUnwiringLeavesANeighbourInTheSameGroup(t *testing.T) {
	got := rewired(t, Runtimes[0], `{"hooks":{"PreToolUse":[{"hooks":[{"command":"lint"} ,{"command":"record hook run claude"}]}]}}`, "")
	if got != `{"hooks":{"PreToolUse":[{"hooks":[{"command":"lint"} ]}]}}` {
		t.Fatal(got)
	}
}

func TestALineThatDoesMoreThanRunTheHookIsTheUsers(t *testing.T) {
	r := Runtimes[0]
	for _, line := range []string{
		"./lint && record hook run claude", "record hook run claude && ./lint", "RECORD_ACTOR=bo record hook run claude",
		"'./lint' && 'record' hook run claude", "record hook run claude --as bo", "record hook run claudette", "# record hook run claude",
	} {
		text := `{"hooks":{"PreToolUse":[{"hooks":[{"command":"` + line + `"}]}]}}`
		if back := rewired(t, r, rewired(t, r, text, r.command("/opt/record", false)), ""); back != text {
			t.Errorf("%q came back as %q", text, back)
		}
	}
}

func TestSettingsWhoseHooksWouldBeOverriddenAreRefused(t *testing.T) {
	for text, refused := range map[string]bool{
		`{"hooks":{},"hooks":{},"a":1,"a":2}`: true, `{"hooks":{"PreToolUse":[],"PreToolUse":[]}}`: true, `{"a":1,"a":2}`: false,
	} {
		if _, err := parseSettings(Runtimes[0], []byte(text)); (err != nil) != refused {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestATrialFailsACommandThatDoesNotWarn(t *testing.T) {
	testenv.Program(t, "git")
	for _, r := range Runtimes {
		for _, command := range []string{"true", "echo {}", "echo " + trialHolder, "echo " + trialHolder + " >&2; exit 2", "echo " + trialHolder + " >&2 # --pause"} {
			if err := r.Try(t.Context(), command); err == nil || !strings.Contains(err.Error(), "on a sample") {
				t.Errorf("%s: %q gave %v", r.Name, command, err)
			}
		}
	}
}

func TestACrashOfTheProgramBlocksNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the command has no guard there")
	}
	program := filepath.Join(t.TempDir(), "record")
	if err := os.WriteFile(program, []byte("exit 2\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, r := range Runtimes {
		if out, err := exec.Command("sh", "-ec", r.command(program, true)).CombinedOutput(); err != nil {
			t.Errorf("%s: %v: %s", r.Name, err, out)
		}
	}
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("a fault") }

func TestAPanicOrASilentRuntimeBlocksNothing(t *testing.T) {
	var stdout bytes.Buffer
	if code, err := Run(t.Context(), Call{Runtime: Runtimes[0], Stdin: panicking{}, Stdout: &stdout}); code != 0 || err == nil || stdout.Len() > 0 {
		t.Fatalf("got %d, %v, %q", code, err, &stdout)
	}
	silent, end := io.Pipe()
	defer end.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if code, err := Run(ctx, Call{Runtime: Runtimes[0], Stdin: silent}); code != 0 || err == nil {
		t.Fatalf("got %d, %v", code, err)
	}
}

func FuzzSettings(f *testing.F) {
	for _, text := range settingsSamples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := Runtimes[2]
		if _, err := parseSettings(r, []byte(text)); err != nil {
			return
		}
		wired := rewired(t, r, text, "record hook run gemini")
		for _, result := range []string{wired, rewired(t, r, wired, "")} {
			if jsontext.Value(text).IsValid() && !jsontext.Value(result).IsValid() {
				t.Fatalf("%q became %q", text, result)
			}
		}
	})
}

func FuzzInput(f *testing.F) {
	f.Add(`{"tool_name":"Bash","tool_input":{"command":["sh","apply_patch <<E\n*** Add File: a\nE"]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		in, _ := readInput(strings.NewReader(text))
		for _, file := range Runtimes[1].files(in, os.TempDir()) {
			if !filepath.IsAbs(file) {
				t.Fatalf("%q is not absolute", file)
			}
		}
	})
}
