package lineage

import (
	"cmp"
	"slices"

	"github.com/record/record/lineage/internal/canvas"
)

// A look is how a status is drawn. Its sign, its outline and its name each tell it from the
// others without the help of colour.
type look struct {
	status     string
	ink, paper canvas.Colour
	dash       canvas.Dash
	sign       sign
	// symbol stands for the sign in formats that can hold only text.
	symbol string
	// lost marks work that does not stand.
	lost bool
	// gloss follows the status in the legend, where the word alone would not explain it.
	gloss string
}

var (
	dashed = canvas.Dash{5, 3}
	dotted = canvas.Dash{1.5, 2.5}
	broken = canvas.Dash{11, 3}
)

// The statuses of work in which all went well.
const (
	accepted  = "accepted"
	fulfilled = "fulfilled"
)

var looks = []look{
	{status: accepted, ink: canvas.Green, paper: canvas.GreenPale, sign: tick, symbol: "✓"},
	{status: "partial", ink: canvas.Blue, paper: canvas.BluePale, dash: broken, sign: half, symbol: "◐"},
	{status: "pending", ink: canvas.Violet, paper: canvas.VioletPale, dash: broken, sign: dots, symbol: "…", gloss: "awaits a verdict"},
	{status: "held", ink: canvas.Violet, paper: canvas.VioletPale, dash: dotted, sign: pause, symbol: "‖"},
	{status: "failed", ink: canvas.Red, paper: canvas.RedPale, dash: dashed, sign: cross, symbol: "✗", lost: true},
	{status: "rejected", ink: canvas.Red, paper: canvas.RedPale, dash: dashed, sign: slash, symbol: "⊘", lost: true},
	{status: "lease-lost", ink: canvas.Amber, paper: canvas.AmberPale, dash: dotted, sign: clock, symbol: "◷", lost: true, gloss: "came late"},
	{status: "superseded", ink: canvas.Grey, paper: canvas.GreyPale, dash: dotted, sign: onward, symbol: "»", lost: true},
	{status: "stopped", ink: canvas.Grey, paper: canvas.GreyPale, dash: dashed, sign: square, symbol: "■", lost: true},
	{status: fulfilled, ink: canvas.Slate, paper: canvas.SlatePale, sign: disc, symbol: "●"},
	{status: "open", ink: canvas.Blue, paper: canvas.Paper, dash: dashed, sign: ring, symbol: "○"},
	{status: "claimed", ink: canvas.Blue, paper: canvas.BluePale, sign: play, symbol: "▸"},
	{status: "parked", ink: canvas.Amber, paper: canvas.AmberPale, dash: dashed, sign: bar, symbol: "–"},
	{status: "contested", ink: canvas.Red, paper: canvas.RedPale, sign: bang, symbol: "!"},
}

func statusNames() []string {
	names := make([]string, len(looks))
	for i, l := range looks {
		names[i] = l.status
	}
	return names
}

// statusOrder puts known statuses in the order of looks, and unknown ones after them by name.
func statusOrder(a, b string) int {
	return cmp.Or(cmp.Compare(uint(lookIndex(a)), uint(lookIndex(b))), cmp.Compare(a, b))
}

func lookIndex(status string) int {
	return slices.IndexFunc(looks, func(l look) bool { return l.status == status })
}

func lookOf(status string) look {
	if i := lookIndex(status); i >= 0 {
		return looks[i]
	}
	return look{status: status, ink: canvas.Muted, paper: canvas.Paper, sign: diamond, symbol: "◇"}
}

func (n *Node) look() look {
	l := lookOf(n.Status)
	if n.Pruned {
		l.ink, l.paper = canvas.Grey, canvas.GreyPale
	}
	return l
}

// isLost reports whether the node is work that does not stand.
func (n *Node) isLost() bool { return n.Kind != Need && (n.Pruned || lookOf(n.Status).lost) }

var markLooks = map[string]struct {
	ink, paper canvas.Colour
	gloss      string
}{
	"vetoed":    {canvas.Red, canvas.RedPale, "ruled out, with a source"},
	"tainted":   {canvas.Amber, canvas.AmberPale, "built on vetoed work"},
	"disputed":  {canvas.Violet, canvas.VioletPale, "another actor disagrees"},
	"contested": {canvas.Blue, canvas.BluePale, "a different result also stands"},
	"held":      {canvas.Amber, canvas.AmberPale, "its need is on hold"},
	"pruned":    {canvas.Grey, canvas.GreyPale, "a dead branch"},
	"redacted":  {canvas.Black, canvas.GreyPale, "bytes erased"},
}

// shape is the kind of node that a box is drawn as.
func (b *box) shape() NodeKind {
	if b.Kind == Group && (b.Path != "" || b.Type == string(Step)) {
		return NodeKind(b.Type)
	}
	return b.Kind
}

func (b *box) stacked() bool { return b.Count > 1 || b.shape() == Group }

func lookAs(shape NodeKind, status string) look {
	l := lookOf(status)
	if shape == Step && status == accepted {
		l.ink, l.paper = canvas.Navy, canvas.Navy
	}
	return l
}

// colours gives a box that stands those of its first mark, so that the mark shows from afar. A
// group in which only some have the mark gets only the outline.
func (b *box) colours() look {
	l, marked := lookAs(b.shape(), b.Status), b.marked()
	for _, mark := range markNames {
		if all := marked[mark] >= b.Count; marked[mark] > 0 && (b.Status == accepted || mark == "pruned" && all) {
			if l.ink = markLooks[mark].ink; all {
				l.paper = markLooks[mark].paper
			}
			break
		}
	}
	return l
}

// An edgeLook is how a kind of edge is drawn.
type edgeLook struct {
	kind   EdgeKind
	ink    canvas.Ink
	hollow bool
	gloss  string
}

// edgeLooks has the strongest kind first: where two join the same boxes, that one is drawn.
var edgeLooks = []edgeLook{
	{outdatedRead, canvas.Ink{Stroke: canvas.Amber, Width: 1.4, Dash: dashed}, false, "an older version was used"},
	{Derives, canvas.Ink{Stroke: canvas.Muted, Width: 1.1}, false, "input to output"},
	{Graft, canvas.Ink{Stroke: canvas.Violet, Width: 1.4, Dash: broken}, false, "original to graft"},
	{Result, canvas.Ink{Stroke: canvas.Slate, Width: 1.2}, true, "need to submission"},
	{Exposes, canvas.Ink{Stroke: canvas.Slate, Width: 1.2, Dash: dashed}, true, "exposed this work"},
	{After, canvas.Ink{Stroke: canvas.Slate, Width: 1.4, Dash: dotted}, true, "comes before this need"},
	{"", canvas.Ink{Stroke: canvas.Grey, Width: 1}, false, "related"},
}

func (k EdgeKind) style() int {
	if k == Reads || k == Writes {
		k = Derives
	}
	style := 0
	for edgeLooks[style].kind != k && edgeLooks[style].kind != "" {
		style++
	}
	return style
}
