package portable

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var samples = map[string]string{
	"results.csv":                         "results.csv",
	"結果 (final).csv":                      "結果 (final).csv",
	"cafe\u0301.txt":                      "caf\u00e9.txt",
	`a<b>c:d"e/f\g|h?i*`:                  "a_b_c_d_e_f_g_h_i_",
	"../../etc/passwd":                    "_.._.._etc_passwd",
	"..":                                  "file",
	"":                                    "file",
	" padded. ":                           "padded",
	"line\nfeed\x00\x1b":                  "line feed__",
	"txt.\u202eexe":                       "txt._exe",
	"bad\xffbyte":                         "bad_byte",
	"nul":                                 "_nul",
	"Con .tar.gz":                         "_Con .tar.gz",
	"COM¹.txt":                            "_COM¹.txt",
	"company.txt":                         "company.txt",
	".gitattributes":                      "_.gitattributes",
	"GIT~1":                               "GIT_1",
	"-rf":                                 "_-rf",
	strings.Repeat("é", 200) + ".tar.gz":  strings.Repeat("é", 46) + ".tar.gz",
	"aux" + strings.Repeat(" ", 99) + "x": "_aux",
}

func TestName(t *testing.T) {
	for wanted, want := range samples {
		if got := Name(wanted); got != want {
			t.Errorf("Name(%q) = %q, want %q", wanted, got, want)
		}
	}
}

func TestNamesNeverCollide(t *testing.T) {
	got := Names([]File{
		{"data.tar.gz", "a1", false}, {"DATA.tar.gz", "a2", false}, {"data-a1.tar.gz", "a3", false}, {"caf\u00e9", "a4", false}, {"cafe\u0301", "a5", false},
		{"straße", "a6", false}, {"STRASSE", "a7", false}, {"a:b", "a8", false}, {"a?b", "a9", false}, {"", "a10", false}, {"alone.txt", "a11", false},
	})
	want := []string{
		"data-a1-2.tar.gz", "DATA-a2.tar.gz", "data-a1.tar.gz", "caf\u00e9-a4", "caf\u00e9-a5",
		"straße-a6", "STRASSE-a7", "a_b-a8", "a_b-a9", "a10", "alone.txt",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestNamesKeepFolders(t *testing.T) {
	deep := strings.Repeat("folder/", 30)
	got := Names([]File{
		{"Data/a.csv", "a1", false}, {"data/b.csv", "a2", false}, {"data", "a3", false}, {"DATA/A.csv", "a4", false}, {"/../.git/./aux", "a5", false},
		{deep + "c.csv", "a6", false}, {"../", "a7", false}, {"data-a3/d", "a8", false},
	})
	want := []string{"Data/a-a1.csv", "Data/b.csv", "data-a3-2", "Data/A-a4.csv", "_.git/_aux", "c.csv", "a7", "data-a3/d"}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestNamesAreKeptWhereEverySystemAllowsIt(t *testing.T) {
	for wanted, want := range map[string]string{
		"a~b.txt": "a~b.txt", "notes.txt~": "notes.txt~", "figure~10.jpeg": "figure~10.jpeg", "dot/.Rprofile": "dot/.Rprofile", "-rf": "-rf",
		"LONGNA~1.TXT": "LONGNA_1.TXT", "git~1/x": "git_1/x", ".GitIgnore": "_.GitIgnore", ".record/x": "_.record/x",
	} {
		if got := Names([]File{{Name: wanted, ID: "a1"}}); got[0] != want {
			t.Errorf("%q became %q, want %q", wanted, got[0], want)
		}
	}
	if got := Names([]File{{"data.csv", "a1", true}, {"data.csv", "a2", false}}); !slices.Equal(got, []string{"data-a1.csv", "data.csv"}) {
		t.Errorf("a file that yields gave %q", got)
	}
}

func FuzzNames(f *testing.F) {
	for wanted := range samples {
		f.Add(wanted, strings.ToUpper(wanted))
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		if name := Name(a); Name(name) != name {
			t.Fatalf("Name(%q) = %q, which is changed again", a, name)
		}
		names := Names([]File{{a, "a1", false}, {b, "a2", false}, {a, "a3", false}})
		for i, name := range names {
			for part := range strings.SplitSeq(name, "/") {
				if part == "" || !utf8.ValidString(part) || len(name) > 220 || isDevice(part) ||
					strings.ContainsAny(part, "<>:\"\\|?*\x00\r\n") || strings.TrimRight(part, ". ") != part {
					t.Fatalf("%q and %q gave %q", a, b, name)
				}
			}
			for j, other := range names {
				if i != j && strings.HasPrefix(Key(other)+"/", Key(name)+"/") {
					t.Fatalf("%q and %q collide", name, other)
				}
			}
		}
	})
}
