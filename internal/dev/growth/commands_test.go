package growth

import (
	"regexp"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/testenv"
)

// A command is one line to run. If it starts with record, it is measured.
type command struct {
	line string
	// scans says that its job may be as large as the ledger. The job of any other is one item.
	scans   bool
	names   string // the variable that takes the first id of its JSON. A token there becomes $token.
	mayExit int    // an exit code beside 0 with which it has done its job
	stdin   string
}

func one(line string) command  { return command{line: "record " + line} }
func scan(line string) command { return command{line: "record " + line, scans: true} }

func (c command) naming(variable string) command {
	c.line, c.names = c.line+" --json", variable
	return c
}

func (c command) orExit(code int) command {
	c.mayExit = code
	return c
}

// A round is commands that run in turn. Unless it is final, it can be played again, with a new $i.
type round struct {
	commands []command
	only     string // the one shape that it is for
	final    bool
}

func again(commands ...command) round { return round{commands: commands} }
func final(commands ...command) round { return round{commands: commands, final: true} }

func (r round) on(shape string) round {
	r.only = shape
	return r
}

const anyMark = " --allow vetoed,tainted,disputed,contested"

// rounds are played in this order, so those that change the shape come last.
var rounds = []round{
	again(scan("status"), scan("who"), scan("prime"), scan("need list"), scan("need list --by-kind"), scan("search wells"), one("log --limit 10")),
	again(scan("show $need"), scan("show $top"), one("show $tip"), one("cat $top"), scan("page $need"), scan("wait $need").orExit(4)),
	again(scan("ls"), scan("history $path"), scan("diff $top $tip"), scan("stale").orExit(1), scan("rerun --dry-run").orExit(1)),
	again(scan("why $tip"), scan("impact $top --json")),
	again(scan("lineage --format dot")),
	again(scan("lineage $tip --json")),
	again(scan("page --all -o ../wiki$i")),
	again(scan("verify")),
	again(scan("doctor").orExit(1)),
	again(scan("checkpoint"), scan("prove $tip")),
	again(scan("du"), scan("gc")),
	again(scan("release ../release$i $tip --with-sources"+anyMark), scan("verify ../release$i")),
	again(scan("copy .record ../copy$i"), scan("repair --from ../copy$i")),
	again(one("init --ledger ../other$i"), scan("pull .record $tip --ref --ledger ../other$i").orExit(4)),
	again(scan("manifest create data -o ../SUMS$i"), scan("manifest check ../SUMS$i --dir data"), scan("manifest diff ../SUMS$i ../SUMS$i"), scan("pin copies")).on("wide"),

	again(one("add new.txt --for more --parent $top"), command{line: "rm new.txt"}, one("restore new.txt")),
	// A run looks at every file of the workspace, to name the outputs that were not declared.
	again(scan("run --in $path new.txt --out made.txt -- cp new.txt made.txt"), scan("run --if-changed --in $path new.txt --out made.txt -- cp new.txt made.txt")),
	again(scan("rerun made.txt --check --yes").orExit(1)),
	again(
		one("need post --kind chore --subject wells --attempts 1").naming("n"), one("claim $n --json"), one("renew --token $token"), one("resume $n --json"),
		one("handoff --token $token --objective o --verified v --unresolved u --next n"), one("claim --skill chore --json"),
		one("submit --need $n --token $token --failed offline"), one("need reopen $n"), one("work --skill chore --once -- echo 412"),
		one(`call need.post {"kind":"idle","subject":"wells"}`).naming("n"), one("stop $n --reason r"),
	),
	again(one("claim $need --contest --json"), one("unclaim --token $token"), one("note $need hello"), scan("hold $need --reason r"), scan("unhold $need")),
	// A replication takes on each objection to the result that it repeats.
	again(one("claim $need --contest --as rival$i --json"), scan("submit source.txt --need $need --token $token --as rival$i")),
	again(one("claim $need --contest --as rival$i --json"), one("submit new.txt --need $need --token $token --as rival$i")).on("contested"),
	again(one("claim $need --contest --as rival$i --json"), one("submit source.txt --need $need --token $token --as rival$i")).on("checked"),
	again(one("confirm $top --source s --as critic$i"), scan("dispute $top --source s --as critic$i"), scan("confirm $top --source t --as critic$i")),
	again(scan("veto $top --source s --reason r --as judge"), one("show $tip --json"), scan("unveto $top --as judge"), one("cat $tip")),
	again(one("fork $top --subject linear --kind idle"), scan("graft $tip --onto $top --reason r --as judge").orExit(2), one("merge $top $tip --with new.txt --as judge")),
	again(
		one("mission start mission.yaml"), one("claim --mission survey$i --as ana/1 --json"), one("spend 1 --token $token --as ana/1"), one("unclaim --token $token --as ana/1"),
		one("mission amend survey$i --budget 10"), one("gate run mission.yaml"), scan("mission run mission.yaml -- echo 412"), scan("mission report survey$i"), scan("mission list"),
	),
	again(scan("mission report large"), one("claim --mission large --as chief/1 --json"), one("unclaim --token $token --as chief/1")).on("crowded"),
	again(one("tell --to bo hello"), one("ask --to bo ready").naming("q"), one("answer $q yes --as bo"), scan("inbox --peek")),
	again(
		scan("scope declare --path docs/** --what all").naming("s"), scan("scope check docs/a.md"), scan("scope list --json"),
		command{line: "record hook run claude", scans: true, stdin: `{"hook_event_name":"PreToolUse","cwd":".","tool_name":"Edit","tool_input":{"file_path":"docs/a.md"}}`},
		scan("scope release $s"),
	),
	again(
		one("agree propose --with bo -f plan.yaml --accept").naming("g"), one("agree decline $g --as bo"), one("agree amend $g --window 3h --accept"),
		one("agree accept $g --version 2 --as bo"), command{line: "git commit -qm work$i --allow-empty"}, one("agree deliver $g/rename --commit HEAD"),
		one("agree show $g"), one("agree list"),
	),
	again(one("key add reader$i"), one("key list"), one("key revoke reader$i")),

	final(scan("import ../events.jsonl")).on("deep"),
	final(command{line: "cp new.txt data/0.txt"}, scan("rerun copies --yes")).on("wide"),
	final(
		one("claim $need --contest --as dissenter --json"), scan("submit new.txt --need $need --token $token --as dissenter").naming("rival"),
		scan("merge $top $rival --with plan.yaml --as dissenter").naming("rival"), scan("resolve $need --pick $rival --reason r --as judge"),
	),
	final(scan("prune $top --reason r"), scan("gc --keep-last 1 --yes"), scan("redact $top --reason r")),
	final(scan("trust init"), one("trust grant bo $key"), one("trust list"), one("trust revoke bo --reason r")),
}

// leftOut says why each of the other commands is not measured.
var leftOut = map[string]string{
	"completion":     "it reads no ledger",
	"help":           "it reads no ledger",
	"version":        "it is the bare start that is taken off every other cost",
	"gate test":      "it reads no ledger",
	"trust id":       "it reads no ledger",
	"demo":           "it makes a small ledger of its own",
	"upgrade":        "it needs a ledger of format 1, which this program does not write",
	"hook install":   "it edits one settings file",
	"hook uninstall": "it edits one settings file",
	"mcp install":    "it edits one settings file",
	"mcp uninstall":  "it edits one settings file",
	"mcp":            "it runs until it is stopped, and calls the operations that the commands do",
	"serve":          "it runs until it is stopped, and calls the operations that the commands do",
	"key show":       "it asks a server about one key",
	"witness add":    "it reads only the list of witnesses",
	"witness list":   "it reads only the list of witnesses",
	"witness remove": "it reads only the list of witnesses",
}

// The command reference is made from the commands themselves, and has a usage block for each that can be run.
var usage = regexp.MustCompile("(?m)^#+ record ([a-z ]+)\n\n.*\n\n```text\nrecord ")

func TestEveryCommandIsMeasuredOrLeftOutForAReason(t *testing.T) {
	known, measured := map[string]bool{}, map[string]bool{}
	for _, found := range usage.FindAllStringSubmatch(testenv.Manual(t)["docs/commands.md"], -1) {
		known[found[1]] = true
	}
	for _, r := range rounds {
		for _, c := range r.commands {
			if words := append(strings.Fields(c.line), ""); words[0] == "record" && known[words[1]+" "+words[2]] {
				measured[words[1]+" "+words[2]] = true
			} else if words[0] == "record" {
				measured[words[1]] = true
			}
		}
	}
	for name := range known {
		if measured[name] == (leftOut[name] != "") {
			t.Errorf("record %s must be either in a round, or in leftOut with a reason", name)
		}
	}
	for name := range measured {
		if !known[name] {
			t.Errorf("a round runs record %s, which is no command", name)
		}
	}
	for name := range leftOut {
		if !known[name] {
			t.Errorf("record %s is left out, and is no command", name)
		}
	}
}
