package helm

// Unshare makes every render of the chart run every template.
func (c *Chart) Unshare() *Chart {
	if program, err := c.program(); err == nil {
		program.unshared = true
	}
	return c
}
