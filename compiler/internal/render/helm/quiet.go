package helm

import (
	"io"
	"log"
	"runtime"
	"strings"
	"sync"
)

// silenceHelm keeps Helm's warnings, which can quote secret values, out of the
// global logger. Helm offers no other logger. Lines from other code still pass.
var silenceHelm = sync.OnceFunc(func() { log.SetOutput(withoutHelm{log.Writer()}) })

type withoutHelm struct{ io.Writer }

func (w withoutHelm) Write(line []byte) (int, error) {
	var callers [8]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "helm.sh/helm/") {
			return len(line), nil
		}
	}
	return w.Writer.Write(line)
}
