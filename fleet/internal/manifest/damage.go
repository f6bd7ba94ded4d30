package manifest

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"unicode/utf8"
)

// ErrLFSPointer is the cause when Git holds a pointer in place of a file.
var ErrLFSPointer = errors.New("it is a Git LFS pointer, and flotilla does not fetch from LFS; commit the file itself")

// lfsStart is a multiple of three bytes long, so the base64 of every pointer starts alike.
const lfsStart = "version https://git-lfs.github.com/spec/v1"

var lfsStartInBase64 = base64.StdEncoding.EncodeToString([]byte(lfsStart))

// HoldsLFSPointer reports whether a string in an object's JSON is a Git LFS pointer, plain or in base64.
func HoldsLFSPointer(object []byte) bool {
	return bytes.Contains(object, []byte(`"`+lfsStart+`\noid `)) || bytes.Contains(object, []byte(`"`+lfsStartInBase64))
}

// refuseDamage finds what a tool has left in place of the text that its author wrote. Some of that is valid YAML.
func refuseDamage(file string, data []byte) error {
	if bytes.HasPrefix(data, []byte(lfsStart+"\n")) {
		return fmt.Errorf("%s:1: %w", file, ErrLFSPointer)
	}
	if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 && !bytes.Contains(data, []byte("\n>>>>>>> ")) {
		return nil
	}
	number, conflict := 0, 0
	for line := range bytes.Lines(data) {
		switch number++; {
		case !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0:
			return fmt.Errorf("%s:%d: the text is not UTF-8; save the file as UTF-8", file, number)
		case bytes.HasPrefix(line, []byte("<<<<<<< ")):
			conflict = number
		case bytes.HasPrefix(line, []byte(">>>>>>> ")) && conflict > 0:
			return fmt.Errorf("%s:%d: a merge conflict starts here; resolve it, and remove its markers", file, conflict)
		}
	}
	return nil
}
