// Package datadir locks a replica's data directory. Whoever holds the lock knows that the last
// process to use the directory has ended.
package datadir

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	lockName = "replica.lock"
	// The file holds this prefix and a random token.
	formatPrefix = "flotilla-lock-1 "
	maxFileSize  = 256
)

// Lock is held until Close, or until the process ends.
type Lock struct {
	file *os.File
	// ID is the same for two locks only if one excludes the other.
	ID string
}

// Open makes the directory if need be, and locks it.
func Open(dir string) (*Lock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the data directory: %w", err)
	}
	file, err := os.OpenFile(filepath.Join(dir, lockName), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("lock the data directory: %w", err)
	}
	lock := &Lock{file: file}
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		lock.ID, err = identify(file)
	}
	if err == nil {
		return lock, nil
	}
	lock.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, fmt.Errorf("the data directory %s is in use by another flotilla process: stop that one, or give each replica its own --data-dir", dir)
	}
	return nil, fmt.Errorf("lock the data directory %s: %w", dir, err)
}

// identify mixes the token with the file's place, because a copy of the file is another lock.
func identify(file *os.File) (string, error) {
	content, err := io.ReadAll(io.LimitReader(file, maxFileSize))
	if err != nil {
		return "", err
	}
	if token, ok := strings.CutPrefix(string(content), formatPrefix); !ok || strings.TrimSpace(token) == "" {
		content = []byte(formatPrefix + rand.Text() + "\n")
		// A full disk must not keep a replica from starting. A token that is not saved only makes the
		// next process wait for this one's Lease to expire.
		if file.Truncate(0) == nil {
			_, _ = file.WriteAt(content, 0)
		}
	}
	var stat syscall.Stat_t
	if err := syscall.Fstat(int(file.Fd()), &stat); err != nil {
		return "", err
	}
	host, err := os.Hostname()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(fmt.Appendf(content, "%s %d %d", host, stat.Dev, stat.Ino))
	return hex.EncodeToString(sum[:12]), nil
}

// Close releases the lock.
func (l *Lock) Close() { _ = l.file.Close() }
