package files

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
)

// pathLists gives flags several values each, as in --in a b --out c, which is also what a shell
// makes of --in *.csv. To the flag parser all but the first are plain arguments.
type pathLists struct {
	command *cobra.Command
	uses    []pathListUse
}

type pathListUse struct {
	list     *[]string
	first    string
	position int // how many plain arguments came before it
}

type pathListValue struct {
	lists *pathLists
	list  *[]string
	kind  string
}

func (p *pathLists) flag(list *[]string, kind string) pathListValue {
	return pathListValue{p, list, kind}
}

func (v pathListValue) Type() string { return v.kind }
func (pathListValue) String() string { return "" }

func (v pathListValue) Set(path string) error {
	if path == "" || path == "--" || slices.Contains([]string{"--in", "--out", "--ref", "--env"}, path) {
		return errors.New("it needs a value")
	}
	v.lists.uses = append(v.lists.uses, pathListUse{v.list, path, v.lists.command.Flags().NArg()})
	return nil
}

// distribute hands each argument before -- to the flag that it follows, and returns the rest.
func (p *pathLists) distribute(args []string) (command []string, err error) {
	dash := p.command.ArgsLenAtDash()
	if dash < 0 || dash == len(args) {
		return nil, app.Usagef("there is no command; put it last, after --, as in: record run --in a --out b -- cp a b")
	}
	if dash > 0 && (len(p.uses) == 0 || p.uses[0].position > 0) {
		return nil, app.Usagef("%q follows neither --in nor --out, nor --ref or --env", args[0])
	}
	for i, use := range p.uses {
		end := dash
		if i+1 < len(p.uses) {
			end = p.uses[i+1].position
		}
		*use.list = append(append(*use.list, use.first), args[use.position:end]...)
	}
	return args[dash:], nil
}
