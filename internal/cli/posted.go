package cli

import "github.com/record/record/ledger"

// printPosted prints the bare id, so that a shell can keep it in a variable.
func (a *app) printPosted(n ledger.Need) error {
	return a.answer(n, func() {
		a.printf("%s\n", n.ID)
		if n.SameAs != "" {
			_ = a.stdout.Flush()
			a.hint("%s has the same kind and subject, and is finished; see: record page %[1]s", n.SameAs)
		}
	})
}
