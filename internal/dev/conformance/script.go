package conformance

import (
	"regexp"
	"strings"
)

// Elsewhere rewrites the commands of a testscript that was written for a folder, so that they run
// wherever RECORD_LEDGER points. It returns "" for a script that makes no ledger of its own.
//
// A line that only looks into the ledger's folder is dropped with its checks, and so is a refusal
// before the ledger is made, since a server always has one. The script ends at a line that could
// change that folder, that makes or picks another ledger, or that starts with "# Folder only".
// Before each command stands "become", with the actor of its --as if it has one.
func Elsewhere(script string) string {
	var (
		reaches = regexp.MustCompile(`\.record\b|\.git/record\b|RECORD_LEDGER=`)
		looks   = regexp.MustCompile(`^(! )?(grep|exists|exec find) |^rm \S*/index$`)
		checks  = regexp.MustCompile(`^(! )?(stdout|stderr|cmp stdout) `)
		runs    = regexp.MustCompile(`^(\[\S+\] )*(! )?(exec|exits) `)
		as      = regexp.MustCompile(` --as[ =]([\w/.-]+)`)
	)
	var kept []string
	var dropping, made, moved bool
	for line := range strings.Lines(script) {
		line = strings.TrimSpace(line)
		reaching := reaches.MatchString(line) && !strings.HasPrefix(line, "#")
		if dropping = (reaching && looks.MatchString(line)) || (!made && strings.HasPrefix(line, "exits ")) || (dropping && checks.MatchString(line)); dropping {
			continue
		}
		makes := strings.Contains(line, "exec record init") && !strings.Contains(line, "--ledger")
		if reaching || (makes && moved) || strings.HasPrefix(line, "# Folder only") {
			break
		}
		made, moved = made || makes, moved || (made && strings.HasPrefix(line, "cd "))
		if actor := as.FindStringSubmatch(line); runs.MatchString(line) && actor != nil {
			kept = append(kept, "become "+actor[1])
		} else if runs.MatchString(line) {
			kept = append(kept, "become")
		}
		kept = append(kept, line)
	}
	if !made {
		return ""
	}
	return strings.Join(kept, "\n") + "\n"
}
