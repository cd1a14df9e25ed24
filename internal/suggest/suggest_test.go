package suggest_test

import (
	"testing"

	"github.com/garboard/garboard/internal/suggest"
)

func TestIsSlip(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"bsuiness-critical", "business-critical"}: true,
		{"db-credential", "db-credentials"}:        true,
		{"lets-encrypt", "letsencrypt"}:            true,
		{"letsencrypt-prd", "letsencrypt-prod"}:    true,
		{"web.tls", "web-tls"}:                     true,
		{"web", "web"}:                             false,
		{"db-1", "db-2"}:                           false,
		{"shard1", "shard2"}:                       false,
		{"redis", "redis2"}:                        false,
		{"gp2", "gp3"}:                             false,
		{"eu-west", "eu-east"}:                     false,
		{"nginx-internal", "nginx-external"}:       false,
		{"db-ro", "db-rw"}:                         false,
		{"web-tls", "web"}:                         false,
	} {
		if got := suggest.IsSlip(pair[0], pair[1]); got != want {
			t.Errorf("IsSlip(%q, %q) = %v", pair[0], pair[1], got)
		}
	}
}
