package work

import (
	"math"

	"github.com/record/record/internal/rules"
)

// Pressure is the terms of a need's score, each with its weight applied.
type Pressure struct {
	Urgency, Related, Depth, Age float64
}

// Total is the score.
func (p Pressure) Total() float64 { return p.ageless() + p.Age }

func (p Pressure) ageless() float64 { return p.Urgency + p.Related + p.Depth }

// PressureOf scores a need.
func PressureOf(v *rules.View, n Need) Pressure {
	return pressure(rules.Settings(v.State).Pressure, n, v.Now)
}

func pressure(mode string, n Need, now rules.Time) Pressure {
	p := n.agelessPressure(mode)
	p.Age = ageTerm(now - n.due())
	return p
}

func (n *Need) agelessPressure(mode string) Pressure {
	urgency := float64(n.Urgency)
	if mode == rules.ByNovelty {
		urgency = 1 / float64(1+n.Tried)
	}
	return Pressure{Urgency: 2 * urgency, Related: float64(n.Related), Depth: 0.5 * float64(n.Depth)}
}

func ageTerm(milliseconds rules.Time) float64 {
	return 0.2 * math.Log1p(float64(max(milliseconds, 0))/60_000)
}
