package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	// A command stands at the start of a line of code or of a span of code, or after a pipe.
	documentedCommand = regexp.MustCompile("(?m)(?:^ *|^\\$ |\\| |&& |`)flotilla ([a-z][^`\n#|;]*)")
	link              = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	codeSpan          = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	yamlBlock         = regexp.MustCompile("(?s)```yaml\n(.*?)```")
	longFlag          = regexp.MustCompile(`(?:^|[ \[])--([a-z][a-z-]*)\*?`)
	heading           = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor       = regexp.MustCompile(`[^a-z0-9_ -]`)
	indentation       = regexp.MustCompile(`(?m)^ +`)
)

var repository = os.DirFS("../..")

// readTree returns the text of each file at or below the roots that has the extension.
func readTree(t *testing.T, extension string, roots ...string) map[string]string {
	texts := map[string]string{}
	for _, root := range roots {
		err := fs.WalkDir(repository, root, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != extension {
				return err
			}
			data, err := fs.ReadFile(repository, name)
			texts[name] = string(data)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return texts
}

func manual(t *testing.T) map[string]string {
	return readTree(t, ".md", "docs", "README.md", "CHANGELOG.md")
}

func TestTheManualNamesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	checked := 0
	for page, text := range manual(t) {
		for _, match := range documentedCommand.FindAllStringSubmatch(strings.Join(codeSpan.FindAllString(text, -1), "\n"), -1) {
			root := newRootCommand()
			root.InitDefaultCompletionCmd()
			cmd, rest, err := root.Find(strings.Fields(match[1]))
			if checked++; err != nil || cmd.HasSubCommands() && len(rest) > 0 && !strings.HasPrefix(rest[0], "-") {
				t.Errorf("%s: there is no command flotilla %s", page, match[1])
				continue
			}
			for _, flag := range longFlag.FindAllStringSubmatch(match[1], -1) {
				if cmd.Flag(flag[1]) == nil && flag[1] != "help" {
					t.Errorf("%s: %s has no flag --%s", page, cmd.CommandPath(), flag[1])
				}
			}
		}
	}
	if checked < 20 {
		t.Errorf("only %d commands were found", checked)
	}
}

func TestEveryLinkLeadsToAFileAndAHeading(t *testing.T) {
	pages, checked := manual(t), 0
	for page, text := range pages {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(text, "x"), -1) {
			target, anchor := page, match[2]
			if checked++; match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), func(title []string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == anchor
			}) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
	if checked < 50 {
		t.Errorf("only %d links were found", checked)
	}
}

func TestEveryPageThatTheCodeNamesExists(t *testing.T) {
	named := regexp.MustCompile(`docs/[a-z/-]{3,}\.md`)
	for file, text := range readTree(t, ".go", "api", "clusters", "cmd", "fleet", "rollout", "shard", "test") {
		for _, page := range named.FindAllString(text, -1) {
			if _, err := fs.Stat(repository, page); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
	}
}

// test/e2e/install renders or applies every sample, and so with this every example.
func TestEveryExampleIsPartOfASample(t *testing.T) {
	var samples []string
	for _, text := range readTree(t, ".yaml", "config/samples") {
		samples = append(samples, indentation.ReplaceAllString(text, ""))
	}
	checked := 0
	for page, text := range manual(t) {
		for _, block := range yamlBlock.FindAllStringSubmatch(text, -1) {
			example := indentation.ReplaceAllString(block[1], "")
			if checked++; !slices.ContainsFunc(samples, func(sample string) bool { return strings.Contains(sample, example) }) {
				t.Errorf("%s: config/samples lacks this example:\n%s", page, block[1])
			}
		}
	}
	if checked < 20 {
		t.Errorf("only %d examples were found", checked)
	}
}
