package rules

import (
	"cmp"
	"strings"
)

// An Author is who wrote an event.
type Author struct {
	Actor string
	// Vouched is the name that the writer's key was granted to. It is empty if no key was shown.
	Vouched string
}

// Voice is who counts as one in verdicts, votes and settlements: the name that the key was granted
// to, or else the actor's. The numbered workers NAME/1 to NAME/N are one voice with NAME.
func (a Author) Voice() string { return VoiceOf(cmp.Or(a.Vouched, a.Actor)) }

// VoiceOf returns the voice of a name by itself.
func VoiceOf(name string) string {
	for ok := true; ok; {
		name, ok = Employer(name)
	}
	return name
}

// Employer returns NAME for the numbered worker NAME/N, and else the name as it is.
func Employer(name string) (string, bool) {
	at := strings.LastIndexByte(name, '/')
	if at < 1 || at == len(name)-1 || strings.Trim(name[at+1:], "0123456789") != "" {
		return name, false
	}
	return name[:at], true
}

// Within reports whether a name is another, or below it as ana/east is below ana.
func Within(name, other string) bool {
	rest, ok := strings.CutPrefix(name, other+"/")
	return name == other || ok && rest != ""
}

// SameVoice reports whether two authors are one. Format 1 knows only actors.
func (v *View) SameVoice(a, b Author) bool {
	return a.Actor == b.Actor || v.Format() > 1 && a.Voice() == b.Voice()
}

// MayBeSame is SameVoice for a rule that needs two voices. What was written with no key, below the name
// of a key, may be that key's work from before voices were recorded.
func (v *View) MayBeSame(a, b Author) bool {
	covers := func(keyed, plain Author) bool {
		return keyed.Vouched != "" && plain.Vouched == "" && Within(plain.Actor, keyed.Vouched)
	}
	return v.SameVoice(a, b) || covers(a, b) || covers(b, a)
}

func (c *Context) checkAuthor() error {
	if err := CheckName("actor", c.Actor); err != nil || c.Vouched == "" {
		return err
	}
	if c.Format() < 2 {
		return unknownMember("voice", "an event")
	}
	if !Within(c.Actor, c.Vouched) {
		return Invalid("the voice %.80q cannot write as %.80q, which is not a name below it", c.Vouched, c.Actor)
	}
	return nil
}
