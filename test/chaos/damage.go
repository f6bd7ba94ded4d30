package chaos

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// damage spoils one cache file, whether or not the replica runs and has it open.
func (d *disk) damage(fault Fault) error {
	random := rand.New(rand.NewPCG(fault.dice, 0))
	folders := map[bool][]string{}
	sizes := d.files()
	for path, size := range sizes {
		if size > 0 && filepath.Dir(path) != d.data && !strings.HasSuffix(path, ".damaged") {
			watched := strings.HasSuffix(path, ".db")
			folders[watched] = append(folders[watched], path)
		}
	}
	// The clusters' files are few among the copies of sources, and get two faults in three.
	paths := folders[len(folders[false]) == 0 || len(folders[true]) > 0 && random.IntN(3) > 0]
	if len(paths) == 0 {
		return errMissed
	}
	slices.Sort(paths)
	path := pick(random, paths)
	err := spoil(path, sizes[path], fault.Way, random)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOSPC) {
		return errMissed
	}
	return err
}

func spoil(path string, size int64, way string, random *rand.Rand) error {
	switch way {
	case "deleted":
		return os.Remove(path)
	case "truncated":
		return os.Truncate(path, random.Int64N(size))
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if way == "overwritten" {
		garbage := make([]byte, 1+random.Int64N(size))
		for i := range garbage {
			garbage[i] = byte(random.Uint32())
		}
		_, err = file.WriteAt(garbage, random.Int64N(size-int64(len(garbage))+1))
		return err
	}
	// Most of a small database is unused, so one bit would seldom matter.
	for range 1 + size/2048 {
		var b [1]byte
		offset := random.Int64N(size)
		if _, err := file.ReadAt(b[:], offset); err != nil {
			return errMissed
		}
		b[0] ^= 1 << random.IntN(8)
		if _, err := file.WriteAt(b[:], offset); err != nil {
			return err
		}
	}
	return nil
}
