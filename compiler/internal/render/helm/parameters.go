package helm

// WithParameter returns a copy of some values with a parameter set in them.
func WithParameter(values map[string]any, parameter Parameter) (map[string]any, error) {
	return userValues(Release{Values: values, Set: []Parameter{parameter}})
}
