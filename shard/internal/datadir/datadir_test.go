package datadir

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func home(t *testing.T, dir string) string {
	t.Helper()
	lock, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), dir+" is in use") {
		t.Errorf("a second lock gave %v", err)
	}
	return lock.ID
}

func TestOnlyTheSameDirectoryIsTheSameHome(t *testing.T) {
	dir, clone := filepath.Join(t.TempDir(), "new", "data"), t.TempDir()
	first := home(t, dir)
	if home(t, dir) != first {
		t.Error("the same directory is another home")
	}
	if err := os.CopyFS(clone, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	if home(t, clone) == first {
		t.Error("a copy is the same home, although both can be locked at once")
	}
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	if home(t, dir) == first {
		t.Error("a directory that was made again is the same home, although the old lock may be held")
	}
}

func TestADamagedLockFileIsReplaced(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, lockName), make([]byte, 4096), 0o600); err != nil {
		t.Fatal(err)
	}
	if first := home(t, dir); home(t, dir) != first {
		t.Error("the home is not kept")
	}
}

func TestAFullDiskIsLockedButNotResumed(t *testing.T) {
	var limit syscall.Rlimit
	if err := errors.Join(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit), syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Max: limit.Max})); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	first, firstErr := Open(dir)
	_, rivalErr := Open(dir)
	if err := errors.Join(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit), firstErr); err != nil {
		t.Fatal(err)
	}
	if rivalErr == nil {
		t.Error("the directory was locked twice")
	}
	first.Close()
	next, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	if next.Close(); next.ID == first.ID {
		t.Error("a token that was never saved was taken up")
	}
}
