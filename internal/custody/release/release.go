// Package release writes and checks the folder of a release. The folder is laid out as a ledger
// whose chain ends with the release, so every command that reads a ledger can read it.
package release
