package kube

// OrNewest returns v or, if it is not known, the newest release that garboard knows.
func (v Version) OrNewest() Version {
	if v == (Version{}) {
		return Version{Major: 1, Minor: newestMinor}
	}
	return v
}
