package termtext

import "testing"

func TestControlCharactersAreSpelledOut(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Line("a\x1b[2Jb\n\u009b\u202e\xff é漢\\"), `a\x1b[2Jb\n\u009b\u202e\xff é漢\`},
		{Block("a\tb\r\n"), "a\tb\\r\n"},
		{string(JSON([]byte("{\"a\":\"\u009b\x7fé\"}"))), `{"a":"\u009b\u007fé"}`},
		{Clip("漢字漢字", 5), "漢字…"},
		{Clip("short", 5), "short"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
