package folder

// RefuseRoot refuses nothing, as Windows has no root.
func RefuseRoot(string) error { return nil }
