package pathfold

import (
	"fmt"
	"strings"
	"testing"
)

func numbered(format string, n int) (names string) {
	for i := range n {
		names += fmt.Sprintf(format+" ", i+10)
	}
	return names
}

func TestFold(t *testing.T) {
	for names, want := range map[string]string{
		"a.csv data/b.csv data/c.csv":                              "a.csv:1 data/b.csv:1 data/c.csv:1",
		"fit.py data/a.csv " + numbered("data/tz/zone%d/city", 30): "fit.py:1 data/a.csv:1 data/tz/:30",
		"fit.py " + numbered("s%d/qc.txt", 12):                     "fit.py:1 s*/qc.txt:12",
		"fit.py " + numbered("run_%d.csv", 12):                     "fit.py:1 run_*.csv:12",
		numbered("s3://lake/t%d", 5):                               "s3://lake/:5",
		numbered("%d", 12):                                         "*:12",
		"empty/ /abs":                                              "empty/:1 /abs:1",
	} {
		var got []string
		for _, p := range Fold(strings.Fields(names), 3, 8) {
			got = append(got, fmt.Sprint(p.Name, ":", len(p.Members)))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%.40s: got %v, want %s", names, got, want)
		}
	}
}

func TestPattern(t *testing.T) {
	for names, want := range map[string]string{
		"a|a": "a", "make s1/qc.txt|make s12/qc.txt": "make s*/qc.txt", "stg_orders|stg_owners": "stg_*", "é|è": "*", "a.a|a.a.a": "a.*", "|x": "*",
	} {
		if got := Pattern(strings.Split(names, "|")); got != want {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
}
