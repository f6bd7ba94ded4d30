package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheBrowserIsGivenNoKeyOnItsCommandLine(t *testing.T) {
	const link = "http://127.0.0.1:8080/#key=SECRET"
	// The stand-in for the browser notes its arguments.
	dir := t.TempDir()
	noted := filepath.Join(dir, "arguments")
	for _, opener := range []string{"xdg-open", "open"} {
		if err := os.WriteFile(filepath.Join(dir, opener), []byte("#!/bin/sh\nprintf %s \"$*\" > '"+noted+"'\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	page, err := writeRedirect(link)
	if err != nil {
		t.Fatal(err)
	}
	defer os.Remove(page)
	if err := openBrowser(page); err != nil {
		t.Fatal(err)
	}
	arguments, _ := os.ReadFile(noted)
	text, err := os.ReadFile(string(arguments))
	if err != nil || strings.Contains(string(arguments), "SECRET") || !strings.Contains(string(text), "url="+link) {
		t.Fatalf("the browser got %q, which holds %q: %v", arguments, text, err)
	}
	if info, err := os.Stat(page); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the page is %v: %v", info.Mode(), err)
	}
}
