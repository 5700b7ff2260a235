package plan

// Order moves each step behind the steps that it refers to, since clocks of
// different agents disagree. Failed attempts at a need come before the one that fulfils it. Steps
// that depend on each other are refused.
func Order(steps []Step) ([]Step, error) {
	o := orderer{
		steps:    steps,
		maker:    map[string]int{},
		setbacks: map[string][]int{},
		state:    make([]visit, len(steps)),
		ordered:  make([]Step, 0, len(steps)),
	}
	for i, s := range steps {
		if s.Need != nil {
			o.maker[s.Need.Origin] = i
		}
		if s.Attempt == nil {
			continue
		}
		for _, a := range s.Attempt.Artifacts {
			o.maker[a.Origin] = i
		}
		if !s.Attempt.succeeded() {
			o.setbacks[s.Attempt.Need] = append(o.setbacks[s.Attempt.Need], i)
		}
	}
	for i := range steps {
		if err := o.place(i); err != nil {
			return nil, err
		}
	}
	return o.ordered, nil
}

func (a *Attempt) succeeded() bool { return a.Failed == "" && len(a.Artifacts) > 0 }

type visit uint8

const (
	unseen visit = iota
	waiting
	placed
)

type orderer struct {
	steps    []Step
	maker    map[string]int   // origin → the step that makes it
	setbacks map[string][]int // need → the attempts that did not fulfil it
	state    []visit
	ordered  []Step
}

func (o *orderer) place(i int) error {
	switch o.state[i] {
	case placed:
		return nil
	case waiting:
		return o.steps[i].At.Errorf("it is its own ancestor, and lineage cannot have a cycle; correct its parents or the need that it fulfils")
	}
	o.state[i] = waiting
	for _, earlier := range o.before(o.steps[i]) {
		if err := o.place(earlier); err != nil {
			return err
		}
	}
	o.state[i] = placed
	o.ordered = append(o.ordered, o.steps[i])
	return nil
}

func (o *orderer) before(s Step) (steps []int) {
	add := func(origin string) {
		if i, ok := o.maker[origin]; ok {
			steps = append(steps, i)
		}
	}
	if s.Need != nil {
		add(s.Need.Parent.Origin)
	}
	if s.Attempt == nil {
		return steps
	}
	if s.Need == nil {
		add(s.Attempt.Need)
	}
	for _, a := range s.Attempt.Artifacts {
		for _, parent := range a.Parents {
			add(parent.Origin)
		}
	}
	if s.Attempt.succeeded() {
		steps = append(steps, o.setbacks[s.Attempt.Need]...)
		delete(o.setbacks, s.Attempt.Need)
	}
	return steps
}
