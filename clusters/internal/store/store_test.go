package store

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func options(path string) Options {
	return Options{Path: path, Key: []byte("key"), Log: slog.New(slog.DiscardHandler), Lost: func() {}}
}

func open(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(options(path))
	must(t, err)
	return s
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "clusters", "dev.db") }

type contents map[string]string

func values(n int) contents {
	want := contents{}
	for i := range n {
		want[fmt.Sprintf("namespace/object-%04d", i)] = strings.Repeat(fmt.Sprint(i, " "), 500)
	}
	return want
}

func publish(t *testing.T, s *Store, version string, want contents) *Table {
	t.Helper()
	draft := s.Draft()
	for key, value := range want {
		_, err := draft.Set(key, []byte(value), "")
		must(t, err)
	}
	must(t, draft.Publish("kind", version))
	return draft
}

func check(t *testing.T, s *Store, version string, want contents) {
	t.Helper()
	table := s.Table("kind")
	if table == nil {
		t.Fatal("the table is gone")
	}
	keys, err := table.Keys()
	must(t, err)
	got := contents{}
	for _, key := range keys {
		value, err := table.Get(key)
		must(t, err)
		got[key] = string(value)
	}
	if !maps.Equal(got, want) || table.Version() != version || s.Stats().Values != len(want) {
		t.Fatalf("the table has %d values (%d counted) at version %q, and should equal the %d at %q", len(got), s.Stats().Values, table.Version(), len(want), version)
	}
}

// copyOf opens what a process that was killed now would leave.
func copyOf(t *testing.T, path string) *Store {
	t.Helper()
	file, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path+".copy", file, 0o600))
	return open(t, path+".copy")
}

func TestTheFileAlwaysHoldsValuesAndVersionOfOneMoment(t *testing.T) {
	path, random := newPath(t), rand.New(rand.NewPCG(1, 1))
	s := open(t, path)
	defer s.Close()
	now := values(20)
	table := publish(t, s, "0", now)
	s.Flush()
	history := map[string]contents{"0": maps.Clone(now)}

	for step := 1; step < 400; step++ {
		key, version := fmt.Sprint("key-", random.IntN(30)), fmt.Sprint(step)
		var err error
		switch n := random.IntN(20); {
		case n < 10:
			now[key] = strings.Repeat(version, 1+random.IntN(9000))
			_, err = table.Set(key, []byte(now[key]), version)
		case n < 16:
			delete(now, key)
			_, err = table.Set(key, nil, version)
		case n < 17:
			now = values(random.IntN(10))
			table = publish(t, s, version, now)
		default:
			_, err = s.Draft().Set(key, []byte("of a list that never ends"), "")
			table.Advance(version)
			s.Flush()
		}
		must(t, err)
		history[version] = maps.Clone(now)
		check(t, s, version, now)
		if step%20 == 0 {
			killed := copyOf(t, path)
			if killed.Stats().SetAside > 0 {
				t.Fatal("a sound file was set aside")
			}
			saved := killed.Table("kind").Version()
			check(t, killed, saved, history[saved])
			killed.Close()
		}
	}
}

func TestAFileThatCannotBeTrustedIsSetAsideAndRebuilt(t *testing.T) {
	rewrite := func(change func([]byte) []byte) func(string) error {
		return func(path string) error {
			file, err := os.ReadFile(path)
			return errors.Join(err, os.WriteFile(path, change(file), 0o600))
		}
	}
	edit := func(change func(*bolt.Tx) error) func(string) error {
		return func(path string) error {
			db, err := bolt.Open(path, 0o600, nil)
			if err != nil {
				return err
			}
			return errors.Join(db.Update(change), db.Close())
		}
	}
	for name, damage := range map[string]func(path string) error{
		"empty":         rewrite(func([]byte) []byte { return nil }),
		"cut to a stub": rewrite(func(file []byte) []byte { return file[:100] }),
		"cut to pages":  rewrite(func(file []byte) []byte { return file[:5*smallPage] }),
		"text":          rewrite(func([]byte) []byte { return bytes.Repeat([]byte("no database\n"), 9000) }),
		"zeroed pages":  rewrite(func(file []byte) []byte { clear(file[2*smallPage:]); return file }),
		"newer format":  edit(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, []byte("2")) }),
		"a key is gone": edit(func(tx *bolt.Tx) error { return tx.Bucket(bucketName(1)).Delete([]byte("namespace/object-0007")) }),
		"a directory":   func(path string) error { return errors.Join(os.Remove(path), os.Mkdir(path, 0o700)) },
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			s := open(t, path)
			publish(t, s, "1", values(100))
			s.Close()
			must(t, damage(path))

			s = open(t, path)
			if _, err := os.Stat(path + suffixDamaged); err != nil || s.Stats().SetAside != 1 || len(s.Names()) > 0 {
				t.Fatalf("set aside: %v; stats %+v; tables %q", err, s.Stats(), s.Names())
			}
			publish(t, s, "2", values(3))
			s.Close()
			s = open(t, path)
			defer s.Close()
			check(t, s, "2", values(3))
		})
	}
}

func TestNoDamageGivesAWrongValue(t *testing.T) {
	path, want := newPath(t), values(60)
	s := open(t, path)
	table := publish(t, s, "1", want)
	s.Flush()
	// Two more commits, so that both meta pages describe these values.
	for _, version := range []string{"2", "1"} {
		table.Advance(version)
		s.Flush()
	}
	s.Close()
	good, err := os.ReadFile(path)
	must(t, err)

	outcomes := map[int]int{}
	for seed := range uint64(600) {
		random, file := rand.New(rand.NewPCG(seed, 0)), slices.Clone(good)
		// Pages start with their structure, where damage does the most.
		at := random.IntN(16)*smallPage + random.IntN([]int{16, 128, smallPage}[seed%3])
		file[at] ^= 1 << random.IntN(8)
		damaged := fmt.Sprint(path, seed)
		must(t, os.WriteFile(damaged, file, 0o600))
		s := open(t, damaged)
		outcomes[s.Stats().SetAside]++
		if s.Stats().SetAside == 0 {
			check(t, s, s.Table("kind").Version(), want)
		}
		s.retryAt = time.Now().Add(time.Hour) // Spares the test a new file.
		os.Remove(damaged)
		os.Remove(damaged + suffixDamaged)
		s.Close()
	}
	if outcomes[0] == 0 || outcomes[1] == 0 {
		t.Errorf("files by times set aside = %v, want harmless and harmful damage both tried", outcomes)
	}
}

func TestAnotherKeyOrOwnerReadsNothing(t *testing.T) {
	path := newPath(t)
	s := open(t, path)
	s.Bind("first")
	publish(t, s, "1", values(3))
	s.Close()

	s = copyOf(t, path)
	if s.Bind("first") || !s.Bind("second") || s.Table("kind") != nil {
		t.Error("the tables must stay for their owner, and go for another")
	}
	s.Close()

	other := options(path)
	other.Key = []byte("another hub")
	s, err := Open(other)
	must(t, err)
	defer s.Close()
	if len(s.Names()) > 0 {
		t.Error("another key read the file")
	}
}

func TestFilesArePrivate(t *testing.T) {
	path := newPath(t)
	open(t, path).Close()
	must(t, os.Chmod(path, 0o660))
	open(t, path).Close()
	for name, want := range map[string]os.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		info, err := os.Stat(name)
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %v, want %v", name, info.Mode().Perm(), want)
		}
	}
}

func TestAFileInUseIsRefused(t *testing.T) {
	path := newPath(t)
	s := open(t, path)
	defer s.Close()
	s.Flush()
	if _, err := Open(options(path)); err == nil || !strings.Contains(err.Error(), "another process") {
		t.Errorf("a second Open gave %v, want it refused", err)
	}
}

func TestADeletedDirectoryIsWrittenAgain(t *testing.T) {
	path := newPath(t)
	s := open(t, path)
	publish(t, s, "1", values(50))
	s.Flush()
	must(t, os.RemoveAll(filepath.Dir(path)))
	s.Close()
	s = open(t, path)
	defer s.Close()
	check(t, s, "1", values(50))
}

func TestAFullDiskDegradesAndRecovers(t *testing.T) {
	path := newPath(t)
	s := open(t, path)
	publish(t, s, "1", values(5))
	s.Flush()

	// A limit on the size of files makes writes fail as a full disk does, and needs no privilege.
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	want := values(3000)
	publish(t, s, "2", want)
	s.Flush()
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if stats := s.Stats(); stats.Problem == nil || stats.SetAside > 0 {
		t.Fatalf("stats = %+v, want a problem and no damage", stats)
	}
	check(t, s, "2", want)
	killed := copyOf(t, path)
	check(t, killed, "1", values(5))
	killed.Close()

	s.retryAt = time.Time{}
	s.Flush()
	must(t, s.Stats().Problem)
	s.Close()
	s = open(t, path)
	defer s.Close()
	check(t, s, "2", want)
}

func TestChurnDoesNotGrowTheFileAndShrinkingShrinksIt(t *testing.T) {
	s := open(t, newPath(t))
	defer s.Close()
	table := publish(t, s, "1", nil)
	value := bytes.Repeat([]byte("x"), 2048)
	var early int64
	for i := range 20_000 {
		_, err := table.Set(fmt.Sprint("hook-", i), value, "1")
		must(t, err)
		_, err = table.Set(fmt.Sprint("hook-", i-200), nil, "1")
		must(t, err)
		if i%500 == 0 {
			s.Flush()
		}
		if i == 5000 {
			early = s.Stats().FileBytes
		}
	}
	if late := s.Stats().FileBytes; late > 2*early {
		t.Errorf("the file grew from %d to %d bytes under steady churn", early, late)
	}

	publish(t, s, "2", values(6000))
	s.Flush()
	large := s.Stats().FileBytes
	publish(t, s, "3", values(10))
	s.Flush()
	if small := s.Stats().FileBytes; small > large/4 {
		t.Errorf("the file has %d bytes for 10 values, and had %d for 6000", small, large)
	}
	check(t, s, "3", values(10))
}

func TestAFileGetsLargePagesOnceItHoldsMuch(t *testing.T) {
	path, want := newPath(t), values(10)
	s := open(t, path)
	table := publish(t, s, "1", want)
	s.Flush()
	if size := s.Stats().FileBytes; size > 16*smallPage {
		t.Fatalf("ten values take %d bytes", size)
	}
	for key, value := range values(2000) {
		_, err := table.Set(key, []byte(value), "2")
		must(t, err)
		want[key] = value
	}
	s.Close()
	s = open(t, path)
	defer s.Close()
	if check(t, s, "2", want); s.file.page != largePage {
		t.Fatalf("%d bytes of values lie on pages of %d", s.Stats().Bytes, s.file.page)
	}
}

func TestADeepTreeStaysSoundUnderRandomChanges(t *testing.T) {
	path, random := newPath(t), rand.New(rand.NewPCG(2, 2))
	s := open(t, path)
	want := contents{}
	publish(t, s, "1", want)
	for round := range 8 {
		for range 1500 {
			// Long keys make a tree of three levels out of few values.
			key, value := fmt.Sprintf("%04d%0900d", random.IntN(2000), 0), bytes.Repeat([]byte("x"), 1+random.IntN(3000))
			if want[key] = string(value); random.IntN(8) < round {
				delete(want, key)
				value = nil
			}
			_, err := s.Table("kind").Set(key, value, "1")
			must(t, err)
		}
		s.Close()
		s = open(t, path)
		check(t, s, "1", want)
	}
	s.Close()
}
