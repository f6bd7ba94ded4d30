package generated

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// class is how a function's result comes about.
type class int

const (
	// random results depend on chance alone.
	random class = iota
	// salted results depend on chance and on the arguments.
	salted
	certificate
	// Hashes and edits depend on their arguments alone. They are followed because they hide a marker.
	hash
	edit
)

var classes = func() map[string]class {
	all := map[string]class{}
	for class, names := range map[class]string{
		random:      "randAlphaNum randAlpha randAscii randNumeric randBytes randInt uuidv4 genPrivateKey",
		salted:      "bcrypt encryptAES shuffle",
		certificate: "genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey",
		hash:        "sha1sum sha256sum sha512sum adler32sum derivePassword",
		edit: "upper lower title untitle swapcase camelcase snakecase kebabcase trunc substr abbrev replace b32enc b64dec printf urlquery " +
			"trimAll trimPrefix trimSuffix " +
			"regexFind mustRegexFind regexReplaceAll mustRegexReplaceAll regexReplaceAllLiteral mustRegexReplaceAllLiteral",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = class
		}
	}
	return all
}()

// invocation is one call of a function, by a template.
type invocation struct {
	function string
	class    class
	position string
	args     []reflect.Value
	original reflect.Value
}

// run calls the real function.
func (in invocation) run() []reflect.Value {
	if in.original.Type().IsVariadic() {
		return in.original.CallSlice(in.args)
	}
	return in.original.Call(in.args)
}

// texts returns the strings among the arguments.
func (in invocation) texts() (texts []string) {
	for _, arg := range in.args {
		texts = appendTexts(texts, arg)
	}
	return texts
}

func appendTexts(texts []string, v reflect.Value) []string {
	switch v.Kind() {
	case reflect.String:
		return append(texts, v.String())
	case reflect.Interface:
		return appendTexts(texts, v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			texts = appendTexts(texts, v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			texts = appendTexts(texts, v.Field(i))
		}
	}
	return texts
}

// result is a function's result as text. key is set for a certificate, whose type Sprig does not export.
type result struct{ text, key string }

func resultOf(out []reflect.Value) (r result, ok bool) {
	switch {
	case len(out) > 1 && !out[1].IsNil():
		return r, false
	case out[0].Kind() == reflect.Struct:
		return result{out[0].FieldByName("Cert").String(), out[0].FieldByName("Key").String()}, true
	}
	return result{text: fmt.Sprint(out[0].Interface())}, true
}

// returning gives r in the types of the function's results.
func (in invocation) returning(r result) []reflect.Value {
	out := make([]reflect.Value, in.original.Type().NumOut())
	for i := range out {
		out[i] = reflect.New(in.original.Type().Out(i)).Elem()
	}
	switch out[0].Kind() {
	case reflect.Struct:
		out[0].FieldByName("Cert").SetString(r.text)
		out[0].FieldByName("Key").SetString(r.key)
	case reflect.Int:
		number, _ := strconv.ParseInt(r.text, 10, 64) // fits has checked it.
		out[0].SetInt(number)
	default:
		out[0].SetString(r.text)
	}
	return out
}

// interceptor hands each call of the functions in classes to handle, with its position.
type interceptor struct {
	handle func(invocation) []reflect.Value
	lookup lookupFunc
	frame  *frame
}

// frame is a template that is being executed. It counts the templates and functions that it has called.
type frame struct {
	position string
	calls    map[string]int
}

// next returns the position of the frame's next call of name: names, each followed by a count, one a line.
func (f *frame) next(name string) string {
	f.calls[name]++
	return f.position + name + "\n" + strconv.Itoa(f.calls[name]) + "\n"
}

func newInterceptor(handle func(invocation) []reflect.Value, lookup lookupFunc) *interceptor {
	return &interceptor{handle: handle, lookup: lookup, frame: &frame{calls: map[string]int{}}}
}

func (i *interceptor) Enter(name string) (leave func()) {
	outer := i.frame
	i.frame = &frame{position: outer.next(name), calls: map[string]int{}}
	return func() { i.frame = outer }
}

func (i *interceptor) Funcs() template.FuncMap {
	originals, funcs := sprig.TxtFuncMap(), template.FuncMap{"lookup": i.lookup}
	originals["printf"], originals["urlquery"] = fmt.Sprintf, template.URLQueryEscaper
	for name, class := range classes {
		original := reflect.ValueOf(originals[name])
		funcs[name] = reflect.MakeFunc(original.Type(), func(args []reflect.Value) []reflect.Value {
			return i.handle(invocation{name, class, i.frame.next(name), args, original})
		}).Interface()
	}
	// The user's name stays outside the value, where it tells one line of a password file from another.
	bcrypt := funcs["bcrypt"].(func(string) string)
	funcs["htpasswd"] = func(user, password string) string {
		if strings.Contains(user, ":") {
			return originals["htpasswd"].(func(string, string) string)(user, password)
		}
		return user + ":" + bcrypt(password)
	}
	return funcs
}

// inLoop reports whether a template's range led to the caller. text/template tells a function nothing
// about its call, but it runs each range in a method of its own.
func inLoop() bool {
	callers := make([]uintptr, 512)
	return slices.ContainsFunc(callers[:runtime.Callers(0, callers)], func(pc uintptr) bool {
		return strings.Contains(runtime.FuncForPC(pc-1).Name(), "walkRange")
	})
}
