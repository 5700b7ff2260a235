package manifest

// A Status is what Check found out about one file.
type Status string

// Every status but OK and Ignored is a fault.
const (
	OK          Status = "ok"
	Changed     Status = "changed"
	LineEndings Status = "line-endings" // changed, but only between LF and CRLF
	Missing     Status = "missing"
	Ignored     Status = "ignored"    // missing, under IgnoreMissing
	Unlisted    Status = "unlisted"   // in the folder and not in the manifest, under Complete or in a bag
	Inexact     Status = "inexact"    // the name fits several files, or under Strict has no exact match
	Outside     Status = "outside"    // the name leads out of the folder, and was not opened
	Unreadable  Status = "unreadable" // not a regular file, or reading it failed
)

// A Result is the outcome for one entry, or for one unlisted file.
type Result struct {
	Entry
	Status Status
	// File is the name that was read, where that is not the entry's own.
	File string
	// Actual is the file's SHA-256, where it was read and the entry has one.
	Actual Digest
	// Found holds the file's digest for each of the entry's Checksums, where it was read.
	Found []Checksum
	// Detail explains the status to a person. With OK it is a warning.
	Detail string
}

// A Report holds a result for each entry in the manifest's order, and then the unlisted files.
type Report struct {
	Results []Result
	Skipped []Skipped // under Complete, and in a bag
	// Others lists the algorithms that the digests may be of instead, if the list does not name
	// its own and every file that was read has changed. If one of them fits a file, it stands alone
	// and OtherFits is set.
	Others    []Algorithm
	OtherFits bool
}

// Count returns how many results have a status.
func (r *Report) Count(status Status) int {
	n := 0
	for i := range r.Results {
		if r.Results[i].Status == status {
			n++
		}
	}
	return n
}

// OK reports whether there was no fault and at least one file matched.
func (r *Report) OK() bool {
	matched := r.Count(OK)
	return matched > 0 && matched+r.Count(Ignored) == len(r.Results)
}
