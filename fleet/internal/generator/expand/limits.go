package expand

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Templates run inside the controller, so a runaway one must end in an error.
const (
	maxBytes   = 4 << 20
	maxNesting = 100
	// itemBytes is what a list's item or a map's entry counts for, besides its text.
	itemBytes = 8
	// slotBytes is about the memory of a list's item or a map's entry.
	slotBytes = 32
	// maxComparisons bounds a function that cannot be interrupted, and whose time grows with a product.
	maxComparisons = 1e8
)

var errTooLarge = fmt.Errorf("the result is larger than %d MiB or nested more than %d deep", maxBytes>>20, maxNesting)

type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxBytes {
		return 0, errTooLarge
	}
	return b.text.Write(p)
}

// sharingFuncs copy at most the top level of their arguments, and look at nothing below it.
var sharingFuncs = strings.Fields(`list tuple dict set unset get hasKey dig pluck pick omit keys values default coalesce ternary empty
	kindIs kindOf typeIs typeOf append mustAppend push mustPush prepend mustPrepend concat first mustFirst last mustLast
	rest mustRest initial mustInitial reverse mustReverse slice mustSlice compact mustCompact`)

// bounded makes a function fail rather than give a huge or circular result, and charges what it makes
// to the budget. It fails by a panic, which text/template turns into an error.
func (b *budget) bounded(name string, function any) any {
	inner := reflect.ValueOf(function)
	invoke := inner.Call
	if inner.Type().IsVariadic() {
		invoke = inner.CallSlice
	}
	shares := slices.Contains(sharingFuncs, name)
	return reflect.MakeFunc(inner.Type(), func(args []reflect.Value) []reflect.Value {
		if (!shares && tooMuch(args)) || expectedBytes(name, args) > maxBytes {
			panic(errTooLarge)
		}
		if comparisons(name, args) > maxComparisons {
			panic(errors.New("its arguments are too long to compare within the limit of time"))
		}
		results := invoke(args)
		left := spend(results[0], maxBytes, 0)
		if left < 0 {
			panic(errTooLarge)
		}
		made := maxBytes - left
		if shares {
			made = slotBytes * slots(name, results[0])
		}
		if err := b.charge(made); err != nil {
			panic(err)
		}
		return results
	}).Interface()
}

// slots counts the items or entries that a sharing function has made.
func slots(name string, result reflect.Value) int {
	if name != "set" && name != "unset" && (result.Kind() == reflect.Slice || result.Kind() == reflect.Map) {
		return result.Len()
	}
	return 1
}

// comparisons estimates the work of the functions that compare each part of one thing with each of another.
func comparisons(name string, args []reflect.Value) float64 {
	length := func(i int) float64 {
		v := args[i]
		if v.Kind() == reflect.Interface {
			v = v.Elem()
		}
		if v.Kind() != reflect.Slice && v.Kind() != reflect.String {
			return 0
		}
		return float64(v.Len())
	}
	switch {
	case name == "uniq" || name == "mustUniq":
		return length(0) * length(0)
	case name == "without" || name == "mustWithout":
		return length(0) * length(1)
	case len(args) > 1 && (strings.HasPrefix(name, "regex") || strings.HasPrefix(name, "mustRegex")):
		return length(0) * length(1) / slack
	}
	return 0
}

// expectedBytes estimates the result of the functions that can make much out of little.
func expectedBytes(name string, args []reflect.Value) float64 {
	number := func(v reflect.Value) float64 { return float64(v.Int()) }
	length := func(i int) float64 { return float64(args[i].Len()) }
	switch name {
	case "repeat":
		return number(args[0]) * length(1)
	case "indent", "nindent":
		return number(args[0]) * float64(strings.Count(args[1].String(), "\n")+1)
	case "until":
		return math.Abs(number(args[0])) * itemBytes
	case "untilStep":
		return max(math.Abs(number(args[1])-number(args[0]))/max(1, math.Abs(number(args[2])))*itemBytes, overflow(int(args[0].Int()), int(args[1].Int()), int(args[2].Int())))
	case "seq":
		numbers := args[0].Interface().([]int)
		switch n := len(numbers); n {
		case 1:
			return math.Abs(float64(numbers[0])) * itemBytes
		case 2, 3:
			return max(math.Abs(float64(numbers[n-1])-float64(numbers[0]))*itemBytes, overflow(numbers...))
		}
	case "wrapWith":
		return length(2) / max(1, number(args[0])) * length(1)
	case "regexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAll", "mustRegexReplaceAllLiteral":
		return replacedBytes(args[0].String(), args[1].String(), args[2].String())
	case "printf":
		return printedBytes(args[0].String(), args[1])
	case "replace":
		return float64(strings.Count(args[2].String(), args[0].String())) * length(1)
	case "join":
		return length(0) * float64(len(toStrings(args[1].Interface())))
	}
	return 0
}

// overflow is infinite if counting with these numbers might wrap round, and so never end.
func overflow(numbers ...int) float64 {
	if slices.Max(numbers) > math.MaxInt/4 || slices.Min(numbers) < math.MinInt/4 {
		return math.Inf(1)
	}
	return 0
}

// slack divides an estimate that can be far too high. It need only keep a function from taking all
// memory, since the result is measured too.
const slack = 16

// tooMuch reports whether a function's arguments are together far over the limit.
func tooMuch(args []reflect.Value) bool {
	budget := slack * maxBytes
	for _, arg := range args {
		budget = spend(arg, budget, 0)
	}
	return budget < 0
}

func replacedBytes(pattern, text, replacement string) float64 {
	groups := float64(strings.Count(replacement, "$")) * float64(len(text)) / slack
	if float64(len(text)+1)*float64(len(replacement)) <= slack*maxBytes {
		return groups
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return 0
	}
	return groups + float64(len(compiled.FindAllStringIndex(text, maxBytes/len(replacement)+1))*len(replacement))
}

// verb matches all before a verb's letter: its flags, its argument's index, its width and its precision.
var (
	verb   = regexp.MustCompile(`%[-+# .*\[\]0-9]*`)
	digits = regexp.MustCompile(`[0-9]+`)
)

// printedBytes takes each verb to print all the arguments, and to pad each item of them.
func printedBytes(format string, args reflect.Value) (total float64) {
	size, widest := float64(slack*maxBytes-spend(args, slack*maxBytes, 0)), 0.0
	for i := range args.Len() {
		if arg := args.Index(i).Elem(); arg.CanInt() {
			widest = max(widest, min(math.Abs(float64(arg.Int())), 1e6))
		}
	}
	for _, flags := range verb.FindAllString(format, -1) {
		width := float64(strings.Count(flags, "*")) * widest
		for _, number := range digits.FindAllString(flags, -1) {
			parsed, _ := strconv.ParseFloat(number, 64)
			width += parsed
		}
		total += size + width*(size/itemBytes+1)
	}
	return total / slack
}

// spend takes a value's size from a budget, and stops once that is negative.
func spend(v reflect.Value, budget, depth int) int {
	if depth > maxNesting {
		return -1
	}
	switch v.Kind() {
	case reflect.Interface:
		return spend(v.Elem(), budget, depth)
	case reflect.String:
		return budget - v.Len()
	case reflect.Slice:
		for i := 0; i < v.Len() && budget >= 0; i++ {
			budget = spend(v.Index(i), budget-itemBytes, depth+1)
		}
	case reflect.Map:
		for entry := v.MapRange(); budget >= 0 && entry.Next(); {
			budget = spend(entry.Value(), spend(entry.Key(), budget-itemBytes, depth), depth+1)
		}
	}
	return budget
}
