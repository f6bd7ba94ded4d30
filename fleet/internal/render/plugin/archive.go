package plugin

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"flotilla.dev/flotilla/fleet/internal/source"
)

// The limits of the repository that a plugin gets.
const (
	maxFiles       = 200_000
	maxSourceBytes = 1 << 30
)

var errSourceTooLarge = fmt.Errorf("a plugin gets the whole repository, and this one is over the limit of %d files or %d MiB: move the app to a smaller one", maxFiles, maxSourceBytes>>20)

// mayLeadElsewhere reports whether any of some paths may hold a link, whose target a copy of them alone would lack.
func mayLeadElsewhere(files source.Tree, paths []string) bool {
	return slices.ContainsFunc(paths, func(root string) bool {
		return fs.WalkDir(files, root, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type() == fs.ModeSymlink {
				return errors.ErrUnsupported
			}
			return err
		}) != nil
	})
}

// pack writes a tar of the files at and below some roots, which may overlap. It holds one file in memory at a time.
func pack(w io.Writer, files source.Tree, roots []string) error {
	archive, packed, size := tar.NewWriter(w), map[string]bool{".": true}, int64(0)
	var addDir func(name string) error
	addDir = func(name string) error {
		if packed[name] {
			return nil
		}
		packed[name] = true
		return errors.Join(addDir(path.Dir(name)), archive.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeDir}))
	}
	add := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || packed[name] {
			return err
		}
		if err := addDir(path.Dir(name)); err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if packed[name], size = true, size+info.Size(); len(packed)-1 > maxFiles || size > maxSourceBytes {
			return errSourceTooLarge
		}
		header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm())}
		var content []byte
		switch entry.Type() {
		case fs.ModeDir:
			header.Typeflag = tar.TypeDir
		case fs.ModeSymlink:
			header.Typeflag = tar.TypeSymlink
			header.Linkname, err = linkWithin(files, name)
		default:
			content, err = files.ReadFile(name)
			header.Typeflag, header.Size = tar.TypeReg, int64(len(content))
		}
		if err == nil {
			err = archive.WriteHeader(header)
		}
		if err == nil {
			_, err = archive.Write(content)
		}
		return err
	}
	for _, root := range roots {
		if err := fs.WalkDir(files, root, add); err != nil {
			return err
		}
	}
	return archive.Close()
}

// linkWithin returns the target of a link that cannot lead out of the repository, to the sidecar's own
// files. One that leads nowhere may be meant for a file that a command makes.
func linkWithin(files source.Tree, name string) (string, error) {
	target, err := files.ReadLink(name)
	if err != nil {
		return "", err
	}
	if _, err = files.Stat(name); errors.Is(err, fs.ErrNotExist) && !errors.Is(err, source.ErrUnavailable) {
		// In a clean path no ".." follows the part that is missing.
		target, err = path.Clean(target), nil
		if path.IsAbs(target) || !fs.ValidPath(path.Join(path.Dir(name), target)) {
			err = fmt.Errorf("%s is a symbolic link that leads outside the source", name)
		}
	}
	if err != nil {
		return "", fmt.Errorf("a plugin gets the whole repository: %w", err)
	}
	return target, nil
}

func unpack(r io.Reader, dir string, preserveFileMode bool) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch header.Typeflag {
		case tar.TypeDir:
			err = root.Mkdir(header.Name, 0o755)
		case tar.TypeSymlink:
			err = root.Symlink(header.Linkname, header.Name)
		default:
			mode := fs.FileMode(0o644)
			if preserveFileMode && header.Mode&0o100 != 0 {
				mode = 0o755
			}
			var file *os.File
			if file, err = root.OpenFile(header.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err == nil {
				_, err = io.Copy(file, archive)
				err = errors.Join(err, file.Close())
			}
		}
		if err != nil {
			return err
		}
	}
}

// removeAll also removes what a tool has made read-only, as Go does its modules.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
