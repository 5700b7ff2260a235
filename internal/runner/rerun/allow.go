package rerun

import (
	"strings"

	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/runner/capture"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/recipe"
)

func refuse(code, format string, args ...any) error {
	return apierr.New(apierr.Refused, code, format, args...)
}

// repeatable refuses a step that would not do here what it did then.
func repeatable(step steps.Step, r recipe.Recipe, unknown error) error {
	switch {
	case unknown != nil:
		return refuse("no-command", "its command cannot be read: %v", unknown)
	case step.Attrs[capture.StdinAttr] != "":
		return refuse("stdin", "it read a stdin that was not recorded; run it again yourself")
	case r.Block:
		return refuse("block", "it was one block of that program, which would do more than this step; run the program again yourself")
	case r.Lossy():
		return refuse("no-command", "an argument was not UTF-8, so it could not be recorded exactly; run it again yourself")
	case !workspace.IsPath(r.Folder):
		return refuse("outside-workspace", "it ran in a folder outside the workspace")
	}
	return nil
}

// trusted refuses to run what someone else wrote. The name alone would not do, since on a folder or a
// database anyone can write under any name.
func trusted(step steps.Step, r recipe.Recipe, actor string) error {
	if ledger := step.Attrs[work.AttrPulledFrom]; ledger != "" {
		return refuse("not-yours", "it was pulled from %.80s; read it, and give --yes to run it", ledger)
	}
	person := func(name string) string { base, _, _ := strings.Cut(name, "/"); return base }
	if person(step.Actor) != person(actor) {
		return refuse("not-yours", "it is a command of %s; read it, and give --yes to run it", step.Actor)
	}
	if !recipe.ThisUser().Wrote(r) {
		return refuse("not-yours", "it was not recorded by you on this machine; read it, and give --yes to run it")
	}
	return nil
}
