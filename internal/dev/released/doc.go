// Package released tests that a program which follows a released manual keeps working.
//
// Each fixtures/manual-N/examples.txtar holds the shell and Go examples of one release, and a digest
// pins it. To replace the file NAME of such an archive, write upgrades/NAME.txt beside the archive:
//
//	Upgrade step: A HEADING OF CHANGELOG.md
//	the file as it is after that step
package released
