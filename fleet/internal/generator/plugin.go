package generator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/generator/web"
)

// plugin asks a service that speaks the protocol of Argo CD's generator plugins.
func (p *evaluation) plugin(ctx context.Context, spec *v1alpha1.PluginGenerator, oldest time.Time) ([]params, error) {
	server, err := p.servers.pluginServer(ctx, spec.ConfigMapRef.Name)
	if err != nil {
		return nil, err
	}
	input, err := toObject(spec.Input)
	if err != nil {
		return nil, err
	}
	request := map[string]any{"applicationSetName": p.set.Name, "input": input}
	answered, err := web.Remember(p.Web, []any{server, request}, oldest, func() ([]json.RawMessage, error) {
		var answer struct {
			Output *struct {
				Parameters []json.RawMessage `json:"parameters"`
			} `json:"output"`
		}
		if _, err := p.Web.Do(ctx, server, http.MethodPost, "/api/v1/getparams.execute", request, &answer); err != nil {
			return nil, err
		}
		// A plugin that reports its failure with a 200 must not look like one that wants no apps.
		if answer.Output == nil || slices.ContainsFunc(answer.Output.Parameters, func(row json.RawMessage) bool { return row[0] != '{' }) {
			return nil, errors.New("the plugin's answer has no output.parameters that is a list of objects")
		}
		return answer.Output.Parameters, nil
	})
	if err != nil {
		return nil, err
	}
	rows := make([]params, len(answered))
	for i, row := range answered {
		if rows[i], err = readObject(row); err != nil {
			return nil, fmt.Errorf("the plugin's output.parameters[%d]: %w", i, err)
		}
		rows[i]["generator"] = params{"input": input}
	}
	if rows, err = p.shapeAll(rows); err != nil {
		return nil, err
	}
	if p.answered = append(p.answered, rows...); p.concealer == nil {
		p.concealer = newConcealer(p.set)
	}
	return rows, nil
}

func (s servers) pluginServer(ctx context.Context, configMap string) (web.Server, error) {
	settings, err := s.Objects.configMap(ctx, s.Namespace, configMap, "baseUrl", "token")
	if err != nil {
		return web.Server{}, err
	}
	name, key, ok := PluginToken(settings["token"])
	if !ok {
		return web.Server{}, fmt.Errorf("ConfigMap %s: token must name a Secret's key, as $SECRET:KEY", configMap)
	}
	if err := s.allow(web.Server{URL: settings["baseUrl"]}); err != nil {
		return web.Server{}, err
	}
	var data map[string]string
	secret, err := s.secret(ctx, s.Namespace, name)
	if err == nil {
		data, err = secretData(secret, key)
	}
	if err != nil {
		return web.Server{}, fmt.Errorf("ConfigMap %s: token: %w", configMap, err)
	}
	server := web.Server{URL: settings["baseUrl"], Header: http.Header{"Authorization": {"Bearer " + data[key]}}}
	if text, ok := settings["requestTimeout"]; ok {
		seconds, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return web.Server{}, fmt.Errorf("ConfigMap %s: requestTimeout %q is no number of seconds", configMap, text)
		}
		server.Timeout = time.Duration(seconds) * time.Second
	}
	return server, nil
}

// PluginToken reads the token of a plugin's ConfigMap: $SECRET:KEY, or $KEY for a key of argocd-secret.
func PluginToken(reference string) (secret, key string, ok bool) {
	reference, ok = strings.CutPrefix(reference, "$")
	if secret, key, named := strings.Cut(reference, ":"); named {
		return secret, key, ok
	}
	return "argocd-secret", reference, ok
}

// AsksPlugin reports whether a set has a plugin generator, at any depth and even if the set does not compile.
func AsksPlugin(set *v1alpha1.FleetSet) bool {
	return slices.ContainsFunc(set.Spec.Generators, func(g v1alpha1.Generator) bool {
		if g.Matrix == nil && g.Merge == nil {
			return g.Plugin != nil
		}
		written, _ := toObject(g)
		return holdsPlugin(written)
	})
}

func holdsPlugin(generator any) bool {
	kinds, _ := generator.(map[string]any)
	return kinds["plugin"] != nil || slices.ContainsFunc([]string{"matrix", "merge"}, func(kind string) bool {
		body, _ := kinds[kind].(map[string]any)
		children, _ := body["generators"].([]any)
		return slices.ContainsFunc(children, holdsPlugin)
	})
}
