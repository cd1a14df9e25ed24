package engine

import (
	"reflect"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/garboard/garboard/compiler/internal/render/helm/plain"
)

// recording is a run of a file that had no effect but its output. That holds wherever its reads and answers do.
type recording struct {
	kubernetes   string
	reads        []read
	answers      map[string]bool
	steps, bytes int
	output       *Output
}

// history holds a file's recordings, with the one that was used last in front.
type history struct {
	mutex      sync.Mutex
	recordings []*recording
	// misses counts the runs since a recording was last of use.
	misses int
}

const maxRecordings = 8

// output returns what a file prints, and runs it only if no recording holds.
func (r *Run) output(file *printingFile, dot chartutil.Values) (*Output, error) {
	recordings, worthRecording := file.history.consult()
	for _, earlier := range recordings {
		if r.holds(earlier, dot) {
			r.steps += earlier.steps
			r.bytes += earlier.bytes
			file.history.put(earlier, true)
			return earlier.output, nil
		}
	}

	r.recorder = nil
	if worthRecording && !r.Unshared {
		r.recorder = newRecorder(r, dot)
	}
	steps, bytes, misses := r.steps, r.bytes, len(r.Misses)
	template, _ := r.templates.find(file.Path)
	out, err := r.print(nil, template, dot)
	if err != nil {
		return nil, err
	}
	output := out.output()
	if seen := r.recorder; !seen.isOff() && len(r.Misses) == misses {
		made := &recording{r.Kubernetes, seen.reads, seen.answers, r.steps - steps, r.bytes - bytes, output}
		file.history.put(made, false)
	}
	return output, nil
}

// consult returns the recordings. A file that differs in every render is recorded only now and then.
func (h *history) consult() (recordings []*recording, worthRecording bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.misses++
	return h.recordings, h.misses <= maxRecordings || h.misses%maxRecordings == 0
}

func (h *history) put(latest *recording, wasOfUse bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if wasOfUse {
		h.misses = 0
	}
	others := slices.DeleteFunc(slices.Clone(h.recordings), func(each *recording) bool { return each == latest })
	h.recordings = append([]*recording{latest}, others[:min(len(others), maxRecordings-1)]...)
}

// holds reports whether the file would see again all that it saw, and stay within the limits.
func (r *Run) holds(earlier *recording, dot map[string]any) bool {
	if earlier.kubernetes != r.Kubernetes || r.steps+earlier.steps > MaxSteps || r.bytes+earlier.bytes > MaxBytes {
		return false
	}
	tables := append(make([]map[string]any, 0, 32), nil, dot)
	for _, read := range earlier.reads {
		value, isPresent := tables[read.table][read.key]
		if read.isWhole {
			value, isPresent = tables[read.table], false
		}
		wanted, isTable := read.value.(tableAt)
		if !isTable {
			if isPresent != read.isPresent || !r.matches(read.value, value) {
				return false
			}
			continue
		}
		table, _ := asTable(value)
		if wanted.number == len(tables) {
			tables = append(tables, table)
		}
		// Where two ways led to one map, the reads are noted for only one of them.
		isSameMap := plain.Address(table) == plain.Address(tables[wanted.number])
		if len(table) == 0 || reflect.TypeOf(value) != wanted.goType || !isSameMap {
			return false
		}
	}
	for api, answer := range earlier.answers {
		if r.HasAPI(api) != answer {
			return false
		}
	}
	return true
}

// matches compares a value with a recorder's copy. The copy is finite, even if the value holds itself.
func (r *Run) matches(copied, value any) bool {
	switch copied := copied.(type) {
	case nil, string, bool, int, int64, float64, map[string]any, []any:
		return plain.EqualWith(copied, value, r.matches)
	case chartutil.Values:
		table, ok := value.(chartutil.Values)
		return ok && r.matches(map[string]any(copied), map[string]any(table))
	case ownCapabilities:
		return r.isCapabilities(value)
	}
	return reflect.DeepEqual(copied, value)
}

func (r *Run) isCapabilities(value any) bool {
	return reflect.ValueOf(value).Kind() == reflect.Pointer && value == r.capabilities
}

// Ask is HasAPI for the templates' .Capabilities.
func (r *Run) Ask(api string) bool {
	answer := r.HasAPI(api)
	if !r.recorder.isOff() {
		r.recorder.answers[api] = answer
	}
	return answer
}

// NoteUnrecordedRead keeps the output of the running file from being reused.
func (r *Run) NoteUnrecordedRead() { r.recorder.giveUp() }
