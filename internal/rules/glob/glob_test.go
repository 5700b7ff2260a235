package glob

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func set(paths, not string) Set { return Set{strings.Fields(paths), strings.Fields(not)} }

func TestMeet(t *testing.T) {
	for _, c := range []struct {
		a, b    Set
		example string
	}{
		{set("src/**", ""), set("src/auth/*.go", ""), "src/auth/.go"},
		{set("src/**/*_test.go", ""), set("**/auth/login*", ""), "src/auth/login_test.go"},
		{set("src", ""), set("src/new.go", ""), "src/new.go"},
		{set("src", ""), set("src/?", ""), "src/x"},
		{set("a.{go,md}", ""), set("*.md", ""), "a.md"},
		{set(`app/\[id\]/**`, ""), set("app/*/page.tsx", ""), "app/[id]/page.tsx"},
		{set("[a-m]1", ""), set("[!a-l]?", ""), "m1"},
		{set("*.go", ""), set("*.md", ""), ""},
		{set("*.go", ""), set("src/*.go", ""), ""},
		{set("src", ""), set("src2/**", ""), ""},
		{set("Makefile", ""), set("**/*.go", ""), ""},
		{set("src/**", "src/auth/**"), set("src/auth/*.go", ""), ""},
		{set("src/**", "src/auth"), set("src/auth/*.go", ""), ""},
		{set("src/**", "**/*_test.go"), set("src/**/*_test.go", ""), ""},
		{set("src/*", "src/[a-m]*"), set("src/*", "src/[!a-m]*"), ""},
	} {
		for _, pair := range [][2]Set{{c.a, c.b}, {c.b, c.a}} {
			if o, met := Meet(pair[0], pair[1]); met != (c.example != "") || o.Example != c.example {
				t.Errorf("%v meets %v in %q, want %q", pair[0], pair[1], o.Example, c.example)
			}
		}
	}
}

func TestCheckRefuses(t *testing.T) {
	for _, pattern := range []string{"", " ", "/a", "a/", "a//b", "../a", "a/./b", "{a,../b}", "a[", "{a", "a\nb", strings.Repeat("{a,b}", 200), strings.Repeat("a", 1025)} {
		if Check(pattern) == nil {
			t.Errorf("%.40q passes", pattern)
		}
	}
}

func TestHardPatternsCountAsOverlapping(t *testing.T) {
	hard := "*a" + strings.Repeat("?", 30)
	if o, met := Meet(Set{Paths: []string{hard}}, Set{Paths: []string{"*"}, Not: []string{hard}}); !met || o.Example != "" {
		t.Fatalf("got %+v, %v", o, met)
	}
}

// Meet is compared with trying every short path against the matcher, which is another library's.
func TestMeetAgreesWithMatching(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pattern := func() string {
		names := []string{"*", "**", "a*", "*b", "?", "[ab]", "{a,b?}*", "a", "b"}
		parts := []string{names[random.IntN(7)]}
		for range random.IntN(3) {
			parts = append(parts, names[random.IntN(len(names))])
		}
		// The matcher lets a/** cover a itself, which is no file if a is a folder.
		return strings.ReplaceAll(strings.Join(parts, "/")+"$", "**$", "**/*$")
	}
	draw := func() Set {
		s := Set{Paths: []string{strings.TrimSuffix(pattern(), "$")}}
		if random.IntN(2) == 0 {
			s.Not = []string{strings.TrimSuffix(pattern(), "$")}
		}
		return s
	}
	paths := []string{"a", "b", "c", "ab", "ba"}
	for i := 0; len(paths) < 155; i++ {
		for _, name := range paths[:5] {
			paths = append(paths, paths[i]+"/"+name)
		}
	}
	for range 1500 {
		a, b := draw(), draw()
		o, met := Meet(a, b)
		if met && (!a.Covers(o.Example) || !b.Covers(o.Example)) {
			t.Fatalf("%v and %v do not both cover %q", a, b, o.Example)
		}
		for _, path := range paths {
			if !met && a.Covers(path) && b.Covers(path) {
				t.Fatalf("%v and %v both cover %q, but do not meet", a, b, path)
			}
		}
	}
}

func FuzzMeet(f *testing.F) {
	f.Add("src/**/*.{go,md}", `[!a-c]\*/?`, "**/x")
	f.Fuzz(func(t *testing.T, p, q, not string) {
		if Check(p) != nil || Check(q) != nil || Check(not) != nil {
			return
		}
		a, b := Set{Paths: []string{p}, Not: []string{not}}, Set{Paths: []string{q}}
		_, met := Meet(a, b)
		if _, back := Meet(b, a); met != back {
			t.Fatalf("%v and %v meet in one order only", a, b)
		}
	})
}
