package helm

// The limits on a chart's files.
const (
	// MaxChartSize is the limit on the bytes of a chart and its subcharts, unpacked.
	MaxChartSize = 100 << 20
	// MaxFileSize is Helm's own limit on one file of a chart.
	MaxFileSize = 5 << 20
	// MaxSubchartDepth is the limit on how deeply subcharts nest.
	MaxSubchartDepth = 20
)
