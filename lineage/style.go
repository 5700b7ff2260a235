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

var looks = []look{
	{status: "accepted", ink: canvas.Green, paper: canvas.GreenPale, sign: tick, symbol: "✓"},
	{status: "partial", ink: canvas.Blue, paper: canvas.BluePale, dash: broken, sign: half, symbol: "◐"},
	{status: "pending", ink: canvas.Violet, paper: canvas.VioletPale, dash: broken, sign: dots, symbol: "…", gloss: "awaits a verdict"},
	{status: "held", ink: canvas.Violet, paper: canvas.VioletPale, dash: dotted, sign: pause, symbol: "‖"},
	{status: "failed", ink: canvas.Red, paper: canvas.RedPale, dash: dashed, sign: cross, symbol: "✗", lost: true},
	{status: "rejected", ink: canvas.Red, paper: canvas.RedPale, dash: dashed, sign: slash, symbol: "⊘", lost: true},
	{status: "lease-lost", ink: canvas.Amber, paper: canvas.AmberPale, dash: dotted, sign: clock, symbol: "◷", lost: true, gloss: "came late"},
	{status: "superseded", ink: canvas.Grey, paper: canvas.GreyPale, dash: dotted, sign: onward, symbol: "»", lost: true},
	{status: "stopped", ink: canvas.Grey, paper: canvas.GreyPale, dash: dashed, sign: square, symbol: "■", lost: true},
	{status: "fulfilled", ink: canvas.Slate, paper: canvas.SlatePale, sign: disc, symbol: "●"},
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
	ink   canvas.Colour
	gloss string
}{
	"vetoed":    {canvas.Red, "ruled out, with a source"},
	"tainted":   {canvas.Amber, "built on vetoed work"},
	"disputed":  {canvas.Violet, "another actor disagrees"},
	"contested": {canvas.Blue, "a different result also stands"},
	"held":      {canvas.Amber, "its need is on hold"},
	"pruned":    {canvas.Grey, "a dead branch"},
	"redacted":  {canvas.Black, "bytes erased"},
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
	{Derives, canvas.Ink{Stroke: canvas.Black, Width: 1.2}, false, "parent to child"},
	{Graft, canvas.Ink{Stroke: canvas.Violet, Width: 1.4, Dash: broken}, false, "original to graft"},
	{Result, canvas.Ink{Stroke: canvas.Slate, Width: 1.2}, true, "need to submission"},
	{Exposes, canvas.Ink{Stroke: canvas.Slate, Width: 1.2, Dash: dashed}, true, "exposed this need"},
	{After, canvas.Ink{Stroke: canvas.Slate, Width: 1.4, Dash: dotted}, true, "comes before this need"},
	{"", canvas.Ink{Stroke: canvas.Grey, Width: 1}, false, "related"},
}

func (k EdgeKind) style() int {
	if k == Reads || k == Writes {
		k = Derives
	}
	return slices.IndexFunc(edgeLooks, func(l edgeLook) bool { return l.kind == k || l.kind == "" })
}
