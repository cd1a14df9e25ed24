package helm

import (
	"github.com/garboard/garboard/compiler/internal/render/helm/engine"
)

// The limits on a chart's files.
const (
	// MaxChartSize is the limit on the bytes of a chart and its subcharts, unpacked.
	MaxChartSize = 100 << 20
	// MaxFileSize is Helm's own limit on one file of a chart.
	MaxFileSize = 5 << 20
	// MaxSubchartDepth is the limit on how deeply subcharts nest.
	MaxSubchartDepth = 20
)

// The limits on one render.
const (
	// MaxSteps is the limit on the turns of loops and the calls of templates, together.
	MaxSteps = engine.MaxSteps
	// MaxCallDepth is the limit on how deeply include, template and tpl nest.
	MaxCallDepth = engine.MaxDepth
	// MaxBuiltSize is the limit on the bytes that templates build and print.
	MaxBuiltSize = engine.MaxBytes
)
