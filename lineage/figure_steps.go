package lineage

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// hideReproductions leaves out what a check of a step recorded, since the step says that itself.
func (f *figure) hideReproductions(index map[string]int) {
	stepOf := map[string]int{}
	for i, b := range f.boxes {
		for _, again := range b.Reproduced {
			if need, ok := index[b.Need]; ok && f.boxes[need].Implicit {
				stepOf[again.Claim] = i
			}
		}
	}
	if len(stepOf) == 0 {
		return
	}
	// Outputs come after their steps, so they have gone by the time that a step is looked at.
	for i, b := range slices.Backward(f.boxes) {
		step, repeats := stepOf[b.Claim]
		built := slices.ContainsFunc(f.below(i), func(j int) bool { return f.boxes[j] != nil })
		if repeats && b.Kind != Need && b.unremarkable() && !built && f.boxes[step] != nil {
			f.absorb(step, i)
		}
	}
	f.relink()
}

// makeStepsOfRuns turns the need of a run into a step, where the run was recorded without one.
func (f *figure) makeStepsOfRuns() {
	changed := false
	for i, b := range f.boxes {
		if !b.is(Need) || !b.Implicit || b.Type != "run" {
			continue
		}
		outputs := f.below(i, Result)
		if len(outputs) == 0 || slices.ContainsFunc(outputs, func(o int) bool { return f.boxes[o].Step != "" }) {
			continue
		}
		last := f.boxes[outputs[len(outputs)-1]]
		b.Kind, b.Status, b.Recipe, changed = Step, last.Status, last.Attrs["command"], true
		for _, output := range outputs {
			for _, at := range f.in[output] {
				switch a := &f.arrows[at]; a.kind {
				case Result:
					a.kind = Writes
				case Derives:
					a.kind, a.to = Reads, i
				}
			}
		}
	}
	if changed {
		f.relink()
	}
}

// placeNeeds leaves out the needs that work made for itself, and draws a posted need and its only
// result as one box if they have one name, or if the picture is bare.
func (f *figure) placeNeeds(bare bool) {
	for at, a := range f.arrows {
		if a.kind == Result && f.boxes[a.to].Step != "" {
			if steps := f.above(a.to, Writes); len(steps) > 0 {
				f.arrows[at].to = steps[0]
			}
		}
	}
	f.relink()
	for i, b := range f.boxes {
		if !b.is(Need) || b.focus {
			continue
		}
		results := slices.DeleteFunc(f.below(i, Result), func(r int) bool { return f.boxes[r] == nil })
		switch {
		case len(results) == 0:
		case b.Implicit && slices.Contains([]string{fulfilled, "contested", "parked", "open"}, b.Status):
			f.hideNeed(i, results)
		case len(results) == 1 && b.Status == fulfilled:
			f.joinNeed(i, results[0], bare)
		}
	}
	f.relink()
}

// hideNeed hands a need's place among other needs to its last result.
func (f *figure) hideNeed(need int, results []int) {
	last := results[len(results)-1]
	for _, at := range f.out[need] {
		if f.arrows[at].kind != Result {
			f.arrows[at].from = last
		}
	}
	for _, at := range f.in[need] {
		// The need of a job's later run has that of the first as its parent, which says nothing.
		if a := &f.arrows[at]; f.graph.Nodes[a.from].Label != f.boxes[need].Label {
			a.to = last
		}
	}
	f.absorb(last, need)
}

func (f *figure) joinNeed(need, result int, bare bool) {
	n, r := f.boxes[need], f.boxes[result]
	// A result may derive from those of the needs that its own need exposed.
	if r.Status != accepted || r.Label != n.Label && !bare || len(f.below(need, Exposes)) > 0 && len(f.in[result]) > 1 {
		return
	}
	host, guest := result, need
	if r.Type == runEvent && r.unremarkable() {
		host, guest = need, result
	} else {
		r.standsIn = n.ID
		f.unnamed += int(oneIf(r.Label != n.Label))
	}
	f.redirect(guest, host)
	f.absorb(host, guest)
}

// runEvent is the type of what an imported job has as its result if it wrote no data.
const runEvent = "run-event"

// hideLogs leaves out an output that only tells how its step ended. The step gets the reason for a failure.
func (f *figure) hideLogs() {
	changed := false
	for i, b := range f.boxes {
		// Folded by path, a job's results would pass for a dataset.
		if b.is(Group) && b.Type == string(Artifact) && strings.HasPrefix(b.Path, "job:") && b.unremarkable() && len(f.out[i]) == 0 && len(f.in[i]) == 1 {
			f.absorb(f.arrows[f.in[i][0]].from, i)
			changed = true
			continue
		}
		if !b.is(Artifact) || b.focus || len(f.out[i]) > 0 || len(f.in[i]) != 1 {
			continue
		}
		news := b.Type == runEvent || b.Path == "" && b.Label == "status.txt"
		if failure := b.Status == "failed" && b.Path == ""; !failure && (!news || !b.unremarkable()) {
			continue
		}
		if step := f.arrows[f.in[i][0]].from; f.boxes[step].is(Step) && f.boxes[step].Status == b.Status && len(f.below(step, Writes)) == 1 {
			f.boxes[step].Reason, f.boxes[step].Marks, f.boxes[step].Remarks, changed = b.Reason, b.Marks, b.Remarks, true
			f.absorb(step, i)
		}
	}
	if changed {
		f.relink()
	}
}

// Commands are asked for only up to this many steps, since each may take a request to a server.
const mostCommands = 500

var scriptEndings = setOf(strings.Fields(".py .r .rmd .qmd .sh .bash .jl .js .mjs .ts .m .pl .rb .lua .awk .sql .ipynb .do .sas .smk .nf"))

func isScript(name string) bool { return scriptEndings[strings.ToLower(path.Ext(name))] }

// nameSteps gives each step the names of its program and script. A script then needs no box of its own.
func (f *figure) nameSteps(command func(recipe string) []string) {
	var steps []int
	for i, b := range f.boxes {
		if b.is(Step) && b.Recipe != "" {
			steps = append(steps, i)
		}
	}
	runs := map[int]int{} // by script: how many steps are named after it
	for _, i := range steps {
		var words []string
		if command != nil && len(steps) <= mostCommands {
			words = commandWords(command(f.boxes[i].Recipe))
		}
		var names []string
		if len(words) > 0 {
			names = []string{path.Base(words[0])}
		}
		if script, ok := f.scriptOf(i, words); ok {
			names = append(names, f.boxes[script].file())
			if len(names) == 2 && names[0] == path.Base(names[1]) {
				names = names[1:]
			}
			runs[script]++
		}
		f.boxes[i].command, f.boxes[i].madeUp = strings.Join(names, " "), f.labelIsMadeUp(i)
	}
	for i, b := range f.boxes {
		if runs[i] > 0 && runs[i] == len(f.out[i]) && len(f.in[i]) == 0 && b.unremarkable() && !b.outdated && len(f.below(i, Reads)) == runs[i] {
			step := f.arrows[f.out[i][0]].to
			f.absorb(step, i)
		}
	}
	if len(runs) > 0 {
		f.relink()
	}
}

// scriptOf finds the first script among a step's inputs that its command names, or else the only one.
func (f *figure) scriptOf(step int, words []string) (int, bool) {
	scripts := slices.DeleteFunc(f.above(step, Reads, outdatedRead), func(i int) bool { return !isScript(f.boxes[i].file()) })
	if words == nil && len(scripts) == 1 {
		return scripts[0], true
	}
	for _, word := range words[:min(len(words), 4)] {
		if at := slices.IndexFunc(scripts, func(i int) bool { return path.Base(f.boxes[i].file()) == path.Base(word) }); at >= 0 {
			return scripts[at], true
		}
	}
	return 0, false
}

var plainProgram = regexp.MustCompile(`^[\w./+-]+$`)

// commandWords looks inside sh -c, if what is there starts with a program's name.
func commandWords(args []string) []string {
	if len(args) > 2 && strings.HasSuffix(args[0], "sh") && args[1] == "-c" {
		words := strings.Fields(args[2])
		if len(words) > 0 && plainProgram.MatchString(words[0]) && !slices.Contains([]string{"for", "if", "while", "cd", "set", "mkdir", "export"}, words[0]) {
			return words
		}
	}
	return args
}

// labelIsMadeUp reports whether a step has the label that run gives by default, which only repeats
// the name of its program or those of its outputs.
func (f *figure) labelIsMadeUp(step int) bool {
	b := f.boxes[step]
	verb, rest, _ := strings.Cut(b.Label, " ")
	name, _, _ := strings.Cut(rest, ", ")
	switch {
	case b.standsIn != "" || verb != "make" && verb != "run" || strings.Contains(name, " ") && path.Ext(name) == "":
		return false
	case verb == "run" || strings.ContainsAny(name, "./*"):
		return true
	}
	return slices.ContainsFunc(f.below(step, Writes), func(i int) bool { return strings.Contains("/"+f.boxes[i].file()+"/", "/"+name+"/") })
}

// heading returns what a box is called, and the line under that.
func (b *box) heading() (name, under string) {
	if b.command != "" && b.madeUp {
		return b.command, ""
	}
	return b.name(), b.command
}
