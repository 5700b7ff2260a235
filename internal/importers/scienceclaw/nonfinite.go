package scienceclaw

import "bytes"

// Python writes NaN and the infinities as bare words, which JSON forbids. While a line is parsed,
// they are replaced by numbers spelled in a way that Python never writes.
var nonFinite = [...]struct{ word, standIn string }{
	{"NaN", "-0E-001"},
	{"Infinity", "-0E-002"},
	{"-Infinity", "-0E-003"},
}

func hideNonFinite(line []byte) []byte {
	if !bytes.Contains(line, []byte("NaN")) && !bytes.Contains(line, []byte("Infinity")) {
		return line
	}
	out := make([]byte, 0, len(line))
	inString := false
scan:
	for i := 0; i < len(line); i++ {
		switch {
		case inString && line[i] == '\\' && i+1 < len(line):
			out = append(out, line[i])
			i++
		case line[i] == '"':
			inString = !inString
		case !inString:
			for _, n := range nonFinite {
				if bytes.HasPrefix(line[i:], []byte(n.word)) {
					out = append(out, n.standIn...)
					i += len(n.word) - 1
					continue scan
				}
			}
		}
		out = append(out, line[i])
	}
	return out
}

func restoreNonFinite(number string) string {
	for _, n := range nonFinite {
		if number == n.standIn {
			return n.word
		}
	}
	return number
}
