package build

import (
	"regexp"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
)

// crds returns the files of crds/. A kustomization among them is for those who install them without Helm.
func (h *helmRender) crds(c *chart.Chart) []chart.CRD {
	if h.Options.SkipCrds {
		return nil
	}
	return slices.DeleteFunc(c.CRDObjects(), func(crd chart.CRD) bool { return IsKustomization(crd.Name) && !definesResource.Match(crd.File.Data) })
}

// definesResource tells the CRD of Flux's Kustomization, in a file that is named for it, from a kustomization.
var definesResource = regexp.MustCompile(`(?m)^kind:\s*["']?CustomResourceDefinition`)

// crdOutput begins an Output with the objects of crds/. They are no templates, and often most of a chart's
// bytes, so each file is parsed once and no render has to search it for generated values.
func (h *helmRender) crdOutput(c *chart.Chart) (*Output, error) {
	out := &Output{}
	for _, crd := range h.crds(c) {
		if h.chart.crds[crd.File] == nil {
			parsed, err := ReadOutput(crd.Filename, crd.File.Data)
			if err != nil {
				return nil, err
			}
			h.chart.crds[crd.File] = parsed
		}
		for _, data := range h.chart.crds[crd.File].Objects {
			if err := out.addJSON(data); err != nil {
				return nil, err
			}
		}
	}
	out.CRDs = len(out.Objects)
	return out, nil
}
