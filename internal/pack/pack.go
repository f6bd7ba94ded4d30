// Package pack compresses what flotilla stores on the hub, with gzip.
package pack

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"sync"
)

// NoLimit is the limit for data whose seal has shown that flotilla packed it.
const NoLimit = math.MaxInt64 - 1

// A new writer allocates 800 KiB.
var writers = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Bytes packs data.
func Bytes(data []byte) []byte {
	var packed bytes.Buffer
	zip := writers.Get().(*gzip.Writer)
	defer writers.Put(zip)
	zip.Reset(&packed)
	// A Buffer takes every write.
	_, _ = zip.Write(data)
	_ = zip.Close()
	return packed.Bytes()
}

// JSON packs a value as one line of JSON.
func JSON(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return Bytes(append(text, '\n')), nil
}

// Open returns what was packed, if it matches its checksum and has at most limit bytes.
func Open(packed []byte, limit int64) ([]byte, error) {
	zip, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(zip, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("it unpacks to more than the limit of %d bytes", limit)
	}
	return data, nil
}

// OpenJSON decodes what Open returns.
func OpenJSON(packed []byte, limit int64, into any) error {
	text, err := Open(packed, limit)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
