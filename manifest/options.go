package manifest

// Options are what Create and Check have in common. A malformed glob, or a dir that is no
// folder, gives an error that is [io/fs.ErrInvalid].
type Options struct {
	// Self is the path of the manifest's own file. It and its signatures (Self with .asc, .sig,
	// .sign, .gpg, .minisig, .p7s, .sigstore or .sigstore.json added) do not count as files.
	// Nor does Self with .pem or .cert added, if one of those signatures is there.
	Self string
	// Exclude holds globs for files and folders that do not count. A glob with no / matches a name at
	// any depth; any other matches the whole path, where ** stands for any number of folders. A / at
	// the end matches only folders. Check still checks an excluded file that the manifest lists.
	Exclude []string
	// AllowOutside lets names and links lead out of the folder.
	AllowOutside bool
	// Progress, if set, is called about ten times a second while files are read, by one goroutine.
	Progress func(Progress)
}

// Progress says how far the hashing has come.
type Progress struct {
	Files, TotalFiles int
	Bytes             int64
}

// A Skipped is something in the folder that has no bytes to list.
type Skipped struct {
	Name   string
	Reason string
}
