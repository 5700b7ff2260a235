package browsertest

import (
	"fmt"
	"math"
	"strings"
)

// The keys that type no character, as WebDriver spells them.
const (
	Backspace  = "\ue003"
	TabKey     = "\ue004"
	Enter      = "\ue006"
	Shift      = "\ue008"
	Control    = "\ue009"
	Escape     = "\ue00c"
	End        = "\ue010"
	Home       = "\ue011"
	ArrowLeft  = "\ue012"
	ArrowUp    = "\ue013"
	ArrowRight = "\ue014"
	ArrowDown  = "\ue015"
)

// perform plays the actions of a keyboard or a mouse, and then lets go of what they left pressed. That
// also keeps the next click from counting as the second of a double click.
func (b Tab) perform(device string, actions ...object) {
	b.Helper()
	b.do("input.performActions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
	b.do("input.releaseActions", object{}, nil)
}

// Press types keys. Shift and Control stay down for the rest of them.
func (b Tab) Press(keys string) {
	b.Helper()
	var actions []object
	for key := range strings.SplitSeq(keys, "") {
		actions = append(actions, object{"type": "keyDown", "value": key})
		if key != Shift && key != Control {
			actions = append(actions, object{"type": "keyUp", "value": key})
		}
	}
	b.perform("key", actions...)
}

var down, up = object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0}

func moveTo(x, y float64) object {
	return object{"type": "pointerMove", "x": math.Round(x), "y": math.Round(y), "duration": 0}
}

// Middle waits until the element that a CSS selector names is enabled and uncovered, scrolls it into
// view, and returns the middle of it.
func (b Tab) Middle(selector string) (x, y float64) {
	b.Helper()
	b.await(fmt.Sprintf(`(e => {
		e.scrollIntoView({block: "nearest", inline: "nearest"});
		const box = e.getClientRects()[0], x = box.x + box.width / 2, y = box.y + box.height / 2;
		return !e.disabled && e.contains(document.elementFromPoint(x, y)) && x + " " + y;
	})(document.querySelector(%q))`, selector), "a place", func(got string) bool {
		_, err := fmt.Sscan(got, &x, &y)
		return err == nil
	})
	return x, y
}

// Click presses the mouse on the [Tab.Middle] of an element.
func (b Tab) Click(selector string) {
	b.Helper()
	b.ClickAt(b.Middle(selector))
}

// ClickAt presses the mouse at a place in the window.
func (b Tab) ClickAt(x, y float64) {
	b.Helper()
	b.perform("pointer", moveTo(x, y), down, up)
}

// DoubleClickAt clicks twice in quick succession.
func (b Tab) DoubleClickAt(x, y float64) {
	b.Helper()
	b.perform("pointer", moveTo(x, y), down, up, down, up)
}

// Drag moves the mouse with its button down.
func (b Tab) Drag(fromX, fromY, toX, toY float64) {
	b.Helper()
	b.perform("pointer", moveTo(fromX, fromY), down, moveTo((fromX+toX)/2, (fromY+toY)/2), moveTo(toX, toY), up)
}
