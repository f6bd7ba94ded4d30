package main

import (
	"fmt"
	"strings"
)

type panel struct {
	title, axis string
	bars        []bar
}

type bar struct {
	name  string
	value float64
	unit  string
}

const (
	panelWidth, height = 220, 230
	baseline, tallest  = 180, 125
	barWidth, barStep  = 44, 62
)

// draw puts the panels side by side. Each has its own scale, which starts at zero.
func draw(panels []panel) string {
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12" text-anchor="middle">`+"\n", len(panels)*panelWidth, height)
	svg.WriteString(`<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	for i, p := range panels {
		middle, highest := i*panelWidth+panelWidth/2, 0.0
		for _, b := range p.bars {
			highest = max(highest, b.value)
		}
		fmt.Fprintf(&svg, `<text x="%d" y="22" font-weight="bold">%s</text><text x="%[1]d" y="%[3]d" fill="#555">%s</text>`+"\n", middle, p.title, baseline+38, p.axis)
		for j, b := range p.bars {
			x, tall := middle+(2*j+1-len(p.bars))*barStep/2, int(b.value/highest*tallest)
			fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="#3b6ea5"/>`, x-barWidth/2, baseline-tall, barWidth, tall)
			fmt.Fprintf(&svg, `<text x="%d" y="%d">%.3g %s</text><text x="%[1]d" y="%[5]d">%s</text>`+"\n", x, baseline-tall-5, b.value, b.unit, baseline+17, b.name)
		}
	}
	return svg.String() + "</svg>\n"
}
