package mcpentry

import "testing"

func TestAURLsUserIsNoPartOfItsPlace(t *testing.T) {
	const pinned = "postgres://ana@db/lab?schema=a"
	for location, same := range map[string]bool{
		"postgresql://bo:secret@db/lab?schema=a": true, "postgres://db/lab/?password=secret&schema=a": true,
		"postgres://ana@db/lab?schema=b": false, "postgres://ana@db/backup?schema=a": false, "postgres://ana@spare/lab?schema=a": false, "lab": false,
	} {
		if SamePlace(pinned, location) != same {
			t.Errorf("%s: want %t", location, same)
		}
	}
}
