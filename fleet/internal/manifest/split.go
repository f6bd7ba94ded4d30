package manifest

import "bytes"

// chunk is a document's text, and the line of the file that the text starts on.
type chunk struct {
	text []byte
	line int
}

// split cuts a file before each "---" line that follows content, so that each document knows its line.
func split(data []byte) []chunk {
	var chunks []chunk
	start, startLine, offset, line, content := 0, 1, 0, 0, false
	add := func() {
		if content {
			chunks = append(chunks, chunk{text: data[start:offset], line: startLine})
		}
	}
	for text := range bytes.Lines(data) {
		line++
		switch rest, isMarker := cutMarker(text); {
		case isMarker && isBlank(rest):
			add()
			start, startLine, content = offset+len(text), line+1, false
			// Files that were joined with "---" may each bring a byte order mark.
			if bytes.HasPrefix(data[start:], byteOrderMark) {
				start += len(byteOrderMark)
			}
		case isMarker:
			add()
			start, startLine, content = offset, line, true
		case !content:
			content = !isBlank(text) && text[0] != '%'
		}
		offset += len(text)
	}
	add()
	return chunks
}

// cutMarker reports whether a line starts or ends a document, and returns the rest of the line.
func cutMarker(line []byte) (rest []byte, ok bool) {
	if rest, ok = bytes.CutPrefix(line, []byte("---")); ok {
		return rest, len(rest) == 0 || bytes.IndexByte([]byte(" \t\n#"), rest[0]) >= 0
	}
	rest, ok = bytes.CutPrefix(line, []byte("..."))
	return rest, ok && isBlank(rest)
}

func isBlank(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) == 0 || line[0] == '#'
}

func (c chunk) contentLine() int {
	line := c.line
	for text := range bytes.Lines(c.text) {
		if !isBlank(text) {
			break
		}
		line++
	}
	return line
}
