package sops

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func FuzzAChangedFileShowsNoSecretAndOpensWithNoOther(f *testing.F) {
	for _, name := range []string{"whole.yaml", "whole.json", "partial.yaml", "mac-only.yaml"} {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		const password = "correct-horse-battery"
		if strings.Contains(text, "horse") {
			t.Skip()
		}
		file, err := Decrypt([]byte(text), []string{read(t, "key.txt")})
		if err != nil {
			if strings.Contains(err.Error(), password) {
				t.Error(err)
			}
			return
		}
		db, _ := file.Values["db"].(map[string]any)
		if db["password"] != password || !slices.Contains(file.Secrets, password) || strings.Contains(fmt.Sprint(file.Masked), password) {
			t.Errorf("got %+v", file)
		}
	})
}
