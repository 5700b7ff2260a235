// Package manifest writes lists of SHA-256 checksums, and reads, checks and compares those of other tools too.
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
// A digest is hex in either case or base64, with or without a label such as "sha256:". A line is one of:
//
//	<digest>  <name>                 also " *", one space or a tab between the two
//	<digest> U<name>                 shasum -U, which hashes text with LF line endings
//	SHA256 (<name>) = <digest>       or any other [Algorithm], with or without the spaces
//	<digest>                         alone in NAME.sha256, where it stands for NAME
//	SHA256 hash of <name>:           certutil's first line; the digest is on the next
//	# a comment                      also after ";"; empty lines count as comments
//
// The text may also be the CSV of PowerShell's Get-FileHash, or one of Debian's Release, .dsc and
// .changes files. [ReadBag] reads a BagIt bag.
//
// A digest that does not name its algorithm is of the one given to [ReadAs], else of the one in the
// file's name, else of the SHA-2 function of its size. A name may have digests in several algorithms,
// and all must match. MD5 and SHA-1 count only if ReadAs is given them, and a name that has nothing
// else is an error.
//
// The whole may be wrapped in an OpenPGP cleartext signature or follow a signify signature. The
// signature is not checked, and a checksum outside the signed part is an error. So is any other
// line, a name with two digests in one algorithm, and a manifest with no entry: nothing is passed over in silence.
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
