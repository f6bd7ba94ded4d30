package expand

import (
	"fmt"
	"strings"
)

// refuseExponents fails if a text holds a numeric parameter as Go prints large ones: an account's ID
// would be deployed as 1.23456789012e+11.
func refuseExponents(text string, params Params) error {
	if !strings.Contains(text, "e+") {
		return nil
	}
	if number, found := printedIn(text, params); found {
		return fmt.Errorf("the number %.0f would be written as %v; quote it where it is set or, in a Go template, pipe it to int64", number, number)
	}
	return nil
}

func printedIn(text string, value any) (number float64, found bool) {
	switch value := value.(type) {
	case float64:
		printed := fmt.Sprint(value)
		return value, strings.Contains(printed, "e+") && strings.Contains(text, printed)
	case []any:
		for _, item := range value {
			if number, found = printedIn(text, item); found {
				return number, true
			}
		}
	case map[string]any:
		// The greatest is named, so that the error does not change with the order of a map.
		for _, item := range value {
			if other, printed := printedIn(text, item); printed && (!found || other > number) {
				number, found = other, true
			}
		}
	}
	return number, found
}
