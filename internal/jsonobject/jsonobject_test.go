package jsonobject

import (
	"reflect"
	"strings"
	"testing"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

const deployment = `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web","namespace":"shop","generation":3,"labels":{"app":"web"},
"managedFields":[{"manager":"flotilla","operation":"Apply","fieldsV1":{"f:spec":{"f:replicas":{},"f:template":{"f:spec":{"f:containers":{"k:{\"name\":\"web\"}":{".":{},"f:image":{}}}}}}}}]},
"spec":{"replicas":2,"paused":false,"template":{"spec":{"containers":[{"name":"web","image":"registry.example.com/web:1.2.3","args":[],"ports":[{"containerPort":80}]}]}}}}`

func FuzzAnObjectDecodesAsApimachineryDecodesIt(f *testing.F) {
	for _, seed := range []string{
		deployment, `null`, `{}`, `[]`, `1`, `"a"`, ``, `{"a":1} x`, `{"a":[1,`, `{"a":[1 2]}`, `{"a":]}`, `{1:2}`, `{"a":1,"a":{"b":null}}`, `{"a":1e999}`,
		`{"n":[0,-0,9007199254740993,9223372036854775808,1.0,1e3,1E3,-2.5]}`, `{"\u00e9\n":"\ud800 \ud83d\ude00 \/"}`, "{\"a\xff\":\"\xc3\"}",
		`{"a":` + strings.Repeat("[", 10_001) + strings.Repeat("]", 10_001) + `}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var want map[string]any
		wantErr := utiljson.Unmarshal(text, &want)
		if got, err := Decode(text); (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%.200q gives %#v and %v, want %#v and %v", text, got, err, want, wantErr)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	text := []byte(deployment)
	for name, decode := range map[string]func() (map[string]any, error){
		"own":          func() (map[string]any, error) { return Decode(text) },
		"apimachinery": func() (decoded map[string]any, _ error) { return decoded, utiljson.Unmarshal(text, &decoded) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := decode(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
