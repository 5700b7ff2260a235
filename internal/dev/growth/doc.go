// Package growth runs every command on awkward ledgers of two sizes, N and 10 N, and names those whose
// cost for each item grows. Run it with make growth.
package growth
