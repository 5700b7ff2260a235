package portable

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// A File wants a name, which may have folders with / between them. Its ID goes into the name if
// that is what tells it from another.
type File struct {
	Name, ID string
	// Yields leaves the name to another file that wants it, if only one does that does not yield.
	Yields bool
}

// Names returns a safe relative path for each file, no two alike under Key and none that is also a
// folder. Files that want the same path all get their IDs, so that none passes for the only one.
func Names(files []File) []string {
	names, wanted := make([]string, len(files)), map[string]int{}
	insisted := map[string]int{}
	folders := map[string]string{} // by Key, as first spelled
	for i, f := range files {
		parts := safeParts(f)
		dir := ""
		for _, part := range parts[:len(parts)-1] {
			dir = path.Join(dir, part)
			if key := Key(dir); folders[key] == "" {
				folders[key] = dir
				wanted[key]++
				insisted[key]++
			} else {
				dir = folders[key]
			}
		}
		names[i] = path.Join(dir, parts[len(parts)-1])
		if wanted[Key(names[i])]++; !f.Yields {
			insisted[Key(names[i])]++
		}
	}
	taken := map[string]bool{}
	for i, f := range files {
		if key := Key(names[i]); wanted[key] == 1 || !f.Yields && insisted[key] == 1 {
			continue
		}
		dir, base := path.Split(names[i])
		stem, extension := split(base)
		stem = dir + stem + "-" + Name(f.ID)
		names[i] = stem + extension
		for n := 2; wanted[Key(names[i])] > 0 || taken[Key(names[i])]; n++ {
			names[i] = stem + "-" + strconv.Itoa(n) + extension
		}
		taken[Key(names[i])] = true
	}
	return names
}

// safeParts gives up the folders of a path that would be too long with them.
func safeParts(f File) []string {
	parts := slices.DeleteFunc(strings.Split(f.Name, "/"), func(part string) bool { return part == "" || part == "." || part == ".." })
	if len(parts) == 0 {
		parts = []string{f.ID}
	}
	for i := range parts {
		parts[i] = fit(parts[i], maxPathBytes)
	}
	if len(strings.Join(parts, "/")) > maxPathBytes {
		return parts[len(parts)-1:]
	}
	return parts
}
