// Record keeps a hash-chained, append-only ledger of artifacts and their lineage.
package main

import (
	"os"

	"github.com/record/record/internal/cli"
)

func main() { os.Exit(cli.Main()) }
