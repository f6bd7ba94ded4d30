package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/spf13/cobra"
)

// outputFormat is the -o flag: empty for people, or json or yaml.
type outputFormat string

func addOutputFlag(cmd *cobra.Command) *outputFormat {
	format := new(outputFormat)
	cmd.Flags().VarP(format, "output", "o", "print json or yaml in place of the text for people")
	return format
}

func (f *outputFormat) String() string { return string(*f) }
func (f *outputFormat) Type() string   { return "format" }

func (f *outputFormat) Set(value string) error {
	if value != "json" && value != "yaml" {
		return fmt.Errorf("use json or yaml, not %q", value)
	}
	*f = outputFormat(value)
	return nil
}

// print writes value in the chosen format, or calls forPeople if none was chosen.
func (f *outputFormat) print(w io.Writer, value any, forPeople func() error) error {
	switch *f {
	case "json":
		return json.MarshalEncode(jsontext.NewEncoder(w, jsonv1.DefaultOptionsV1(), jsontext.WithIndent("  ")), value)
	case "yaml":
		data, err := toYAML(value)
		if err != nil {
			return err
		}
		_, err = w.Write(data)
		return err
	}
	return forPeople()
}

// printTable writes rows in columns, as kubectl does. The first row is the header.
func printTable(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = plain(cell)
		}
		if _, err := fmt.Fprintln(table, strings.Join(cells, "\t")); err != nil {
			return err
		}
	}
	return table.Flush()
}

// plain keeps text that came from a cluster on one line, and from steering the terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
