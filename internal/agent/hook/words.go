package hook

import (
	"fmt"
	"strings"

	"github.com/record/record/internal/agent/prime"
	"github.com/record/record/ledger"
)

// With these, warnings and mail together stay under the 10,000 characters that Codex passes on.
const (
	scopesInWarning = 4
	filesInWarning  = 300
	bytesInLetter   = 800
)

// warn states facts and gives no orders: a model may take orders in a tool's result for an injection.
func warn(checks []ledger.PathCheck) string {
	var scopes []ledger.Overlap
	files := map[string][]string{}
	for _, check := range checks {
		for _, o := range check.Overlaps {
			if files[o.Scope] == nil {
				scopes = append(scopes, o)
			}
			files[o.Scope] = append(files[o.Scope], check.Path)
		}
	}
	if len(scopes) == 0 {
		return ""
	}
	var text strings.Builder
	for _, o := range scopes[:min(len(scopes), scopesInWarning)] {
		fmt.Fprintf(&text, "record: %s is also changing %s (scope %s, %s). Their reason: %s\n", prime.Clip(o.Actor, 200),
			prime.Clip(strings.Join(files[o.Scope], ", "), filesInWarning), o.Scope, prime.Left(o.Expires), prime.Quote(o.What, 300))
	}
	if more := len(scopes) - scopesInWarning; more > 0 {
		fmt.Fprintf(&text, "Further scopes that hold these files: %d (record scope list).\n", more)
	}
	fmt.Fprintf(&text, "Nothing forbids the change, but the two may conflict. The options are to work on other files first, to ask "+
		"(record ask --to %s TEXT), to settle an order (record agree propose --with %[1]s -f PLAN), or to go on and say so (record scope declare).\n",
		shellWord(prime.Clip(scopes[0].Actor, 200)))
	return text.String()
}

// Letters words unread mail for an agent.
func Letters(unread ledger.List[ledger.Message]) string {
	var text strings.Builder
	for _, m := range unread.Items {
		fmt.Fprintf(&text, "record: %s: %s", letterHead(m), prime.Quote(m.Text, bytesInLetter))
		if len(prime.Clip(m.Text, bytesInLetter)) >= bytesInLetter {
			fmt.Fprintf(&text, " (in full: record show %s)", m.ID)
		}
		if m.Status == "open" || m.Status == "overdue" {
			fmt.Fprintf(&text, " It can be answered with: record answer %s TEXT.", m.ID)
		}
		if m.Default != "" {
			fmt.Fprintf(&text, " Its default (%s): %s", prime.Left(m.Deadline), prime.Quote(m.Default, 100))
		}
		text.WriteString("\n")
	}
	if unread.Cut {
		text.WriteString("There is more mail: record inbox.\n")
	}
	return text.String()
}

func letterHead(m ledger.Message) string {
	from, question := prime.Clip(m.From, 100), fmt.Sprintf("your %s (%s)", m.About, prime.Quote(m.Question, 80))
	switch {
	case m.Kind == "default":
		return "no answer came to " + question + ", so its default stands"
	case m.Late:
		return "after the default came to stand, " + from + " answered " + question
	case m.Kind == "answer":
		return from + " answered " + question
	}
	return fmt.Sprintf("%s %s from %s", m.Kind, m.ID, from)
}

// shellWord quotes text for sh, unless it is plain.
func shellWord(text string) string {
	if text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-:@") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
