package op

import "time"

// DefaultLease is how long a claim lasts unless it asks for another time or is renewed.
const DefaultLease = 15 * time.Minute

// The defaults of a need.
const (
	DefaultUrgency  = 3
	DefaultAttempts = 3
)
