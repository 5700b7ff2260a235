package conformance

import "testing"

func TestElsewhere(t *testing.T) {
	for script, want := range map[string]string{
		"exec record init\nexits 3 record claim --as ben\n":                       "become\nexec record init\nbecome ben\nexits 3 record claim --as ben\n",
		"exec record init\nexec find .record/objects\n! stdout .\njson ok true\n": "become\nexec record init\njson ok true\n",
		"exec record init\nrm .record/chain\nexec record verify\n":                "become\nexec record init\n",
		"exec record init\ncd b\nexec record init\n":                              "become\nexec record init\ncd b\n",
		"# Folder only: it is about git's folder.\nexec record init\n":            "",
	} {
		if got := Elsewhere(script); got != want {
			t.Errorf("Elsewhere(%q) = %q, want %q", script, got, want)
		}
	}
}
