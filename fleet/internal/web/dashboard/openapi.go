package dashboard

import (
	"reflect"
	"regexp"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"flotilla.dev/flotilla/fleet/internal/web/dashboard/view"
)

// node is an object of an OpenAPI document.
type node map[string]any

// schemas holds the named types that a document refers to.
type schemas map[string]node

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// describe derives the document from the routes and their Go types, so that the two cannot part.
func describe(routes []route) node {
	named, paths := schemas{}, map[string]node{}
	for _, r := range routes {
		if paths[r.path] == nil {
			paths[r.path] = node{}
		}
		paths[r.path][strings.ToLower(r.method)] = named.operation(r)
	}
	return node{
		"openapi":  "3.0.3",
		"info":     node{"title": "flotilla dashboard", "version": "v1", "description": "Within v1, fields and values are only ever added."},
		"servers":  []node{{"url": apiRoot}},
		"security": []node{{"token": []string{}}},
		"paths":    paths,
		"components": node{
			"schemas":         named,
			"securitySchemes": node{"token": node{"type": "http", "scheme": "bearer", "description": "Any token that the hub accepts."}},
		},
	}
}

func (s schemas) operation(r route) node {
	content := func(t reflect.Type) node { return node{"application/json": node{"schema": s.of(t)}} }
	parameters := []node{}
	for _, match := range pathParameter.FindAllStringSubmatch(r.path, -1) {
		parameters = append(parameters, node{"name": match[1], "in": "path", "required": true, "schema": node{"type": "string"}})
	}
	for _, p := range r.query {
		parameters = append(parameters, node{"name": p.name, "in": "query", "description": p.description, "schema": node{"type": p.kind}})
	}
	responses := node{
		"200":     node{"description": "The answer.", "content": content(r.answer)},
		"default": node{"description": "What went wrong.", "content": content(reflect.TypeFor[Problem]())},
	}
	operation := node{"summary": r.summary, "parameters": parameters, "responses": responses}
	if r.lines {
		responses["200"] = node{"description": "One answer a line.", "content": node{typeLines: node{"schema": s.of(r.answer)}}}
	}
	if r.waits {
		responses["304"] = node{"description": "The answer still has the ETag in If-None-Match."}
	}
	if r.request != nil {
		operation["requestBody"] = node{"required": true, "content": content(r.request)}
	}
	if r.open {
		operation["security"] = []node{}
	}
	return operation
}

func (s schemas) of(t reflect.Type) node {
	switch t {
	case reflect.TypeFor[time.Time](), reflect.TypeFor[metav1.Time](), reflect.TypeFor[metav1.MicroTime]():
		return node{"type": "string", "format": "date-time"}
	case reflect.TypeFor[intstr.IntOrString]():
		return node{"oneOf": []node{{"type": "integer"}, {"type": "string"}}}
	case reflect.TypeFor[view.State]():
		return node{"type": "string", "enum": view.States}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return s.of(t.Elem())
	case reflect.String:
		return node{"type": "string"}
	case reflect.Bool:
		return node{"type": "boolean"}
	case reflect.Int, reflect.Int32, reflect.Int64:
		return node{"type": "integer"}
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return node{"type": "string", "format": "byte"}
		}
		return node{"type": "array", "items": s.of(t.Elem())}
	case reflect.Map:
		return node{"type": "object", "additionalProperties": s.of(t.Elem())}
	case reflect.Struct:
		return s.refer(t)
	}
	return node{}
}

// refer names a type of the hub's kinds apart from the dashboard's own.
func (s schemas) refer(t reflect.Type) node {
	name := t.Name()
	if strings.HasSuffix(t.PkgPath(), "/v1alpha1") {
		name = "Hub" + name
	}
	if s[name] == nil {
		properties := node{}
		s[name] = node{"type": "object", "properties": properties}
		if required := s.addFields(properties, t); len(required) > 0 {
			s[name]["required"] = required
		}
	}
	return node{"$ref": "#/components/schemas/" + name}
}

func (s schemas) addFields(properties node, t reflect.Type) (required []string) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "":
			required = append(required, s.addFields(properties, field.Type)...)
		case field.IsExported() && name != "-":
			if properties[name] = s.of(field.Type); !strings.Contains(options, "omit") {
				required = append(required, name)
			}
		}
	}
	return required
}
