package analysis

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
)

func query(ctx context.Context, client *http.Client, p probe, threshold string) error {
	meets, err := parseThreshold(threshold)
	if err != nil {
		return err
	}
	server, err := api.NewClient(api.Config{Address: p.url, Client: client})
	if err != nil {
		return err
	}
	result, warnings, _, err := promv1.NewAPI(wholeAnswers{server}).Query(ctx, p.query, time.Time{})
	if err != nil {
		return err
	}
	// A warning says that a store did not answer, or that samples were dropped. Older servers also
	// put their hints on style here.
	for _, warning := range warnings {
		if !strings.HasPrefix(warning, "PromQL info:") {
			return fmt.Errorf("the answer may be partial, since the server warns: %.300s", warning)
		}
	}
	var values []float64
	switch result := result.(type) {
	case *model.Scalar:
		values = append(values, float64(result.Value))
	case model.Vector:
		for _, sample := range result {
			if sample.Histogram != nil {
				return errors.New("the query gives a histogram; reduce it to a number")
			}
			values = append(values, float64(sample.Value))
		}
	default:
		return errors.New("the query gives neither a number nor an instant vector")
	}
	if len(values) == 0 {
		return errors.New("the query has no data")
	}
	for _, value := range values {
		if math.IsNaN(value) || math.IsInf(value, 0) || !meets(value) {
			return fmt.Errorf("the query gives %g, and must be %s", value, threshold)
		}
	}
	return nil
}

// wholeAnswers refuses what VictoriaMetrics marks as partial, which it does with no warning.
type wholeAnswers struct{ api.Client }

func (c wholeAnswers) Do(ctx context.Context, request *http.Request) (*http.Response, []byte, error) {
	response, body, err := c.Client.Do(ctx, request)
	var answer struct {
		IsPartial bool `json:"isPartial"`
	}
	if err == nil && json.Unmarshal(body, &answer) == nil && answer.IsPartial {
		err = errors.New("the answer is partial, since some of the server's stores did not answer")
	}
	return response, body, err
}

func parseThreshold(text string) (func(float64) bool, error) {
	number := strings.TrimLeft(text, "<>=!")
	limit, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	meets := map[string]func(float64) bool{
		"<":  func(v float64) bool { return v < limit },
		"<=": func(v float64) bool { return v <= limit },
		">":  func(v float64) bool { return v > limit },
		">=": func(v float64) bool { return v >= limit },
		"==": func(v float64) bool { return v == limit },
		"!=": func(v float64) bool { return v != limit },
	}[strings.TrimSuffix(text, number)]
	if err != nil || meets == nil {
		return nil, fmt.Errorf("the threshold %q is not a comparison and a number, such as \"< 0.01\"", text)
	}
	return meets, nil
}
