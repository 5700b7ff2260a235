package folder

func refuseRoot(string) error { return nil }
