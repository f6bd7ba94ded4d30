package mutant

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"flotilla.dev/flotilla/test/sandbox/process"
	"flotilla.dev/flotilla/test/sandbox/programs"
)

// Build builds the program in dir, and returns the file.
func (m Mutant) Build(dir string) (string, error) {
	program := filepath.Join(dir, "flotilla")
	return program, m.build(dir, "-ldflags=-s -w", "-o", program, "./cmd/flotilla")
}

// Compile is the part of Build that fails when the source has moved on: it compiles the edited packages.
func (m Mutant) Compile(dir string) error {
	var packages []string
	for _, edit := range m.Edits {
		packages = append(packages, "./"+path.Dir(edit.File))
	}
	return m.build(dir, packages...)
}

func (m Mutant) build(dir string, args ...string) error {
	root, err := programs.Root()
	if err != nil {
		return err
	}
	overlay, err := m.overlay(root, dir)
	if err != nil {
		return fmt.Errorf("make the mutant %s: %w", m.Name, err)
	}
	cmd := exec.Command("go", append([]string{"build", "-buildvcs=false", "-overlay", overlay}, args...)...)
	cmd.Dir = root
	if err := process.Adopt(cmd); err != nil {
		return err
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build the mutant %s: %w\n%s", m.Name, err, out)
	}
	return nil
}

// overlay writes the edited files to dir, and returns the file that lists them.
func (m Mutant) overlay(root, dir string) (string, error) {
	replace := map[string]string{}
	for i, edit := range m.Edits {
		original := filepath.Join(root, edit.File)
		if replace[original] != "" {
			return "", fmt.Errorf("%s has two edits: join them", edit.File)
		}
		source, err := os.ReadFile(original)
		if err != nil {
			return "", err
		}
		if n := strings.Count(string(source), edit.Old); n != 1 {
			return "", fmt.Errorf("%s holds %q %d times, and not once: find the protection, and update test/chaos/mutant/mutants.go", edit.File, edit.Old, n)
		}
		replace[original] = filepath.Join(dir, fmt.Sprintf("edit-%d.go", i))
		if err := os.WriteFile(replace[original], []byte(strings.Replace(string(source), edit.Old, edit.New, 1)), 0o600); err != nil {
			return "", err
		}
	}
	list, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, "overlay.json")
	return file, os.WriteFile(file, list, 0o600)
}
