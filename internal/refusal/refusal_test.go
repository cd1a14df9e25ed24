package refusal_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/garboard/garboard/internal/refusal"
)

func TestMessageEndsWithTheHint(t *testing.T) {
	if got := refusal.New("it is late", "do nothing").Error(); got != "it is late; do nothing" {
		t.Errorf("with a hint: got %q", got)
	}
	if got := refusal.Errorf("it is %s", "late").Error(); got != "it is late" {
		t.Errorf("without a hint: got %q", got)
	}
}

func TestWrapping(t *testing.T) {
	err := fmt.Errorf("import: %w", refusal.Errorf("fleet.cue: %w", fs.ErrExist))
	if !refusal.Is(err) {
		t.Error("a wrapped refusal is not recognised")
	}
	if !errors.Is(err, fs.ErrExist) {
		t.Error("the cause is lost")
	}
	if refusal.Is(fs.ErrExist) || refusal.Is(nil) {
		t.Error("another error counts as a refusal")
	}
}
