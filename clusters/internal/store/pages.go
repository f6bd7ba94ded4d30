package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	bolt "go.etcd.io/bbolt"
)

// bbolt's page layout, of its file version 2. A page's header, an element and a bucket's header
// have the same size.
const (
	slot       = 16
	branchPage = 0x01
	leafPage   = 0x02
	bucketLeaf = 0x01
)

var native = binary.NativeEndian

// pageWalk checks a file's structure from copies of its pages. bbolt follows lengths and links
// without checking them, and its own Check can be made to crash the process by one wrong bit.
// Here a length that is out of bounds panics, which guard turns into an error.
type pageWalk struct {
	tx   *bolt.Tx
	file io.ReaderAt
	size int64
	used []bool
}

// verifyPages makes sure that every page is in exactly one place: a tree, or the free list.
func verifyPages(tx *bolt.Tx, file io.ReaderAt) error {
	size := int64(tx.DB().Info().PageSize)
	if size != smallPage && size != largePage {
		return fmt.Errorf("it has pages of %d bytes", size)
	}
	w := pageWalk{tx: tx, file: file, size: size, used: make([]bool, tx.Size()/size)}
	if _, err := w.tree(uint64(tx.Cursor().Bucket().Root())); err != nil {
		return err
	}
	free := 0
	for id := 2; id < len(w.used); id++ {
		if w.used[id] {
			continue
		}
		page, err := tx.Page(id)
		switch {
		case err != nil:
			return err
		case page.Type == "free":
			free++
		case page.Type != "freelist":
			return fmt.Errorf("page %d is neither used nor free", id)
		default:
			if _, err := w.read(uint64(id)); err != nil {
				return err
			}
		}
	}
	if listed := tx.DB().Stats().FreePageN; listed != free {
		return fmt.Errorf("it has %d free pages, and lists %d", free, listed)
	}
	return nil
}

// read returns a page with its overflow, and marks them as used.
func (w pageWalk) read(id uint64) ([]byte, error) {
	var header [slot]byte
	if _, err := w.file.ReadAt(header[:], int64(id)*w.size); err != nil || id < 2 || native.Uint64(header[:]) != id {
		return nil, errors.Join(fmt.Errorf("page %d is not where it should be", id), err)
	}
	span := w.used[id:][:1+uint64(native.Uint32(header[12:]))]
	for i := range span {
		if page, err := w.tx.Page(int(id) + i); err != nil || span[i] || page.Type == "free" {
			return nil, errors.Join(fmt.Errorf("page %d is in two places", int(id)+i), err)
		}
		span[i] = true
	}
	page := make([]byte, int64(len(span))*w.size)
	_, err := w.file.ReadAt(page, int64(id)*w.size)
	return page, err
}

func (w pageWalk) tree(id uint64) (firstKey []byte, err error) {
	page, err := w.read(id)
	if err != nil {
		return nil, err
	}
	return w.elements(page)
}

func (w pageWalk) elements(page []byte) (firstKey []byte, err error) {
	kind, count := native.Uint16(page[8:]), int(native.Uint16(page[10:]))
	if kind != leafPage && (kind != branchPage || count == 0) {
		return nil, errors.New("a page is of the wrong kind")
	}
	var previous []byte
	for i := range count {
		var key []byte
		if element := page[slot*(i+1):]; kind == branchPage {
			key, err = w.branch(element)
		} else {
			key, err = w.leaf(element)
		}
		if err != nil {
			return nil, err
		}
		if bytes.Compare(previous, key) >= 0 {
			return nil, errors.New("a page's keys are out of order")
		}
		if previous = key; i == 0 {
			firstKey = key
		}
	}
	return firstKey, nil
}

func (w pageWalk) branch(element []byte) ([]byte, error) {
	key := element[native.Uint32(element):][:native.Uint32(element[4:])]
	below, err := w.tree(native.Uint64(element[8:]))
	if err == nil && !bytes.Equal(key, below) {
		err = errors.New("a branch has another key than the page below it")
	}
	return key, err
}

func (w pageWalk) leaf(element []byte) (key []byte, err error) {
	data, keySize, valueSize := element[native.Uint32(element[4:]):], native.Uint32(element[8:]), native.Uint32(element[12:])
	key, value := data[:keySize], data[keySize:][:valueSize:valueSize]
	switch flags := native.Uint32(element); {
	case flags == 0:
	case flags != bucketLeaf:
		err = errors.New("a value is of the wrong kind")
	case native.Uint64(value) == 0: // A small bucket's page lies in its value.
		_, err = w.elements(value[slot:])
	default:
		_, err = w.tree(native.Uint64(value))
	}
	return key, err
}
