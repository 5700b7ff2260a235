// Package manifest writes, reads, checks and compares lists of SHA-256 checksums.
//
// # What is written
//
// A manifest has one line for each file, sorted by the bytes of its name. The lines are those of
// GNU sha256sum, in its plain or its tagged style:
//
//	<64 lower-case hex digits><space><space><name><LF>
//	SHA256 (<name>) = <64 lower-case hex digits><LF>
//
// A name is relative to the folder and has / between its parts. If it holds a backslash, LF or CR,
// those are written \\, \n and \r, and the line starts with a backslash. No other byte is changed.
// The name "-" is written "./-", since sha256sum would take it for its standard input.
//
// # What is read
//
// The text is bytes, or UTF-8 or UTF-16 behind a byte order mark. Lines end in LF, CRLF, CR or NUL.
// A digest is hex in either case or base64, with or without "sha256:" before it. A line is one of:
//
//	<digest>  <name>                 also " *", one space or a tab between the two
//	SHA256 (<name>) = <digest>       also SHA-256 and SHA2-256, with or without the spaces
//	<digest>                         alone in NAME.sha256, where it stands for NAME
//	SHA256 hash of <name>:           certutil's first line; the digest is on the next
//	# a comment                      also after ";"; empty lines count as comments
//
// The whole may be wrapped in an OpenPGP cleartext signature or follow a signify signature. The
// signature is not checked, and a checksum outside the signed part is an error. So is any other
// line, a name with two digests, and a manifest with no entry: nothing is passed over in silence.
//
// # Which files count
//
// Regular files count, and so does a symbolic link to a regular file inside the folder. A link to a
// folder is not entered. Other links, pipes, sockets and devices are never read, and are reported as
// skipped. Anything named .git, the manifest itself and its signatures are left out.
//
// # How a name finds its file
//
// A file with exactly that name wins. Failing that, a name may match in another Unicode normal form
// or with \ read as /, if just one file fits and no other entry names that file. A name that leads
// out of the folder, by "..", as an absolute path or through a link, is not opened unless
// [Options.AllowOutside] is set.
package manifest
