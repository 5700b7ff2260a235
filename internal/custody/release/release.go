// Package release writes and checks the folder of a release: the chosen files, and a signed excerpt of the
// chain that ends with the release's own event. A release of format 1 holds the whole chain in its place.
package release
