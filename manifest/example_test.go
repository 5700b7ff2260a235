package manifest_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/record/record/manifest"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "results")
	must(err)
	defer os.RemoveAll(dir)
	must(os.WriteFile(filepath.Join(dir, "a.txt"), []byte("alpha\n"), 0o666))

	created, _, err := manifest.Create(ctx, dir, manifest.CreateOptions{})
	must(err)
	text := created.Format()
	fmt.Printf("%s", text)

	// A checkout on Windows converts the file.
	must(os.WriteFile(filepath.Join(dir, "a.txt"), []byte("alpha\r\n"), 0o666))

	read, err := manifest.Read(bytes.NewReader(text), "SHA256SUMS")
	must(err)
	report, err := read.Check(ctx, dir, manifest.CheckOptions{})
	must(err)
	fmt.Println(report.OK(), report.Results[0].Status)
	fmt.Println(report.Results[0].Detail)
	// Output:
	// b6a98d9ce9a2d9149288fa3df42d377c3e42737afdcdaf714e33c0a100b51060  a.txt
	// false line-endings
	// it was listed with LF; this line in .gitattributes stops git from converting it: /a.txt -text
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
