package op

import "slices"

// judgements are recorded under a key's own actor, whichever of its names asked.
var judgements = []string{"confirm", "dispute", "veto", "unveto", "resolve"}

func (l *Handle) actorOf(operation string) string {
	if l.holder != nil && slices.Contains(judgements, operation) {
		return l.holder.Actor
	}
	return l.Actor()
}

// vouched is the name that the handle's key was granted to, which each of its events records.
func (l *Handle) vouched() string {
	if l.holder == nil {
		return ""
	}
	return l.holder.Actor
}

// Key returns the key that the write came with, if any.
func (w Writing) Key() (Key, bool) {
	if w.holder == nil {
		return Key{}, false
	}
	return w.holder.Key, true
}
