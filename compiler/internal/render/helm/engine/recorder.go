package engine

import (
	"maps"
	"reflect"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/garboard/garboard/compiler/internal/render/helm/plain"
)

// recorder notes all that one file reads of the maps that were there before it ran. Every such map that the
// file can hold is in tables; any other is of its own making. A nil recorder notes nothing.
type recorder struct {
	run     *Run
	tables  map[uintptr]*knownTable
	reads   []read
	answers map[string]bool
	// numbered counts the tables that have a number. The file's dot is the first.
	numbered int
	// visits bounds the work on values that are huge or hold themselves.
	visits int
	// gaveUp is set once the output may depend on more than the reads, or the file has had another effect.
	gaveUp bool
}

const (
	maxVisits     = 100_000
	maxVisitDepth = 100
)

type knownTable struct {
	// number is what reads call the table. It is 0 for one that was met inside a copied value.
	number int
	// isCopied is set once the reads cover all of it. Until then, keys holds those that they cover.
	isCopied bool
	keys     map[string]bool
}

// read is what a file saw in a numbered table: all of it, or what it holds under a key.
type read struct {
	table     int
	isWhole   bool
	key       string
	isPresent bool
	// value is a copy, or a tableAt.
	value any
}

// tableAt stands for a map that is not empty, and of which later reads say more.
type tableAt struct {
	number int
	goType reflect.Type
}

// ownCapabilities stands for the run's .Capabilities.
type ownCapabilities struct{}

func newRecorder(run *Run, dot map[string]any) *recorder {
	r := &recorder{run: run, tables: map[uintptr]*knownTable{}, answers: map[string]bool{}}
	r.number(dot)
	return r
}

func (r *recorder) isOff() bool { return r == nil || r.gaveUp }

func (r *recorder) giveUp() {
	if r != nil {
		r.gaveUp = true
	}
}

func (r *recorder) number(table map[string]any) *knownTable {
	r.numbered++
	known := &knownTable{number: r.numbered, keys: map[string]bool{}}
	r.tables[plain.Address(table)] = known
	return known
}

func (r *recorder) readKey(table map[string]any, key string) {
	if r.isOff() {
		return
	}
	known := r.tables[plain.Address(table)]
	if known == nil || known.isCopied || known.keys[key] {
		return
	}
	known.keys[key] = true
	value, isPresent := table[key]
	r.reads = append(r.reads, read{table: known.number, key: key, isPresent: isPresent, value: r.describe(value)})
}

// describe copies a value, unless it is a map that can be followed key by key.
func (r *recorder) describe(value any) any {
	table, _ := asTable(value)
	if len(table) == 0 {
		return r.copy(value, 0)
	}
	known := r.tables[plain.Address(table)]
	if known == nil {
		known = r.number(table)
	} else if known.number == 0 {
		return r.copy(value, 0)
	}
	return tableAt{known.number, reflect.TypeOf(value)}
}

// readAll notes that anything in a value may have been read.
func (r *recorder) readAll(value reflect.Value) {
	if kind := concrete(value).Kind(); !r.isOff() && (kind == reflect.Map || kind == reflect.Slice) {
		r.visit(value.Interface(), 0)
	}
}

func (r *recorder) mayVisit(depth int) bool {
	r.visits++
	r.gaveUp = r.gaveUp || r.visits > maxVisits || depth > maxVisitDepth
	return !r.gaveUp
}

func (r *recorder) visit(value any, depth int) {
	if !r.mayVisit(depth) {
		return
	}
	switch list := value.(type) {
	case []any:
		for _, item := range list {
			r.visit(item, depth+1)
		}
	case [][]any:
		for _, chunk := range list {
			r.visit(chunk, depth+1)
		}
	}
	table, isTable := asTable(value)
	if !isTable {
		return
	}
	switch known := r.tables[plain.Address(table)]; {
	case known == nil:
		for _, item := range table {
			r.visit(item, depth+1)
		}
	case !known.isCopied:
		known.isCopied = true
		r.reads = append(r.reads, read{table: known.number, isWhole: true, value: r.copy(table, depth)})
	}
}

// copy returns what Run.matches compares with. It gives up on a type that it does not know.
func (r *recorder) copy(value any, depth int) any {
	if !r.mayVisit(depth) {
		return nil
	}
	switch value := value.(type) {
	case nil, string, bool, int, int64, float64:
		return value
	case map[string]any:
		if r.tables[plain.Address(value)] == nil {
			r.tables[plain.Address(value)] = &knownTable{isCopied: true}
		}
		return plain.CopyWith(value, func(item any) any { return r.copy(item, depth+1) })
	case []any:
		return plain.CopyWith(value, func(item any) any { return r.copy(item, depth+1) })
	case chartutil.Values:
		copied, _ := r.copy(map[string]any(value), depth).(map[string]any)
		return chartutil.Values(copied)
	case []string:
		return slices.Clone(value)
	case map[string]string:
		return maps.Clone(value)
	case files:
		return maps.Clone(value)
	case chartMetadata:
		return copyMetadata(value)
	}
	if !r.run.isCapabilities(value) {
		r.giveUp()
	}
	return ownCapabilities{}
}

// change notes that a map is about to change, which is an effect unless the file made that map.
func (r *recorder) change(value any) {
	if r.isOff() {
		return
	}
	if table, isTable := asTable(value); isTable {
		r.gaveUp = r.tables[plain.Address(table)] != nil
		return
	}
	// Of any other thing that can change, it is not known who made it.
	kind := reflect.ValueOf(value).Kind()
	r.gaveUp = kind == reflect.Map || kind == reflect.Pointer
}
