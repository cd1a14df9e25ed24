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

func TestIsRewording(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"letsencrypt-prod", "letsencrypt-production"}: true,
		{"db-credentials", "db-creds"}:                 true,
		{"internal-nginx", "nginx-internal"}:           true,
		{"letsencrypt-prod", "letsencrypt-staging"}:    false,
		{"eu-to-us", "us-to-eu"}:                       false,
		{"db-main", "db-main2"}:                        false,
		{"prod", "production"}:                         false,
		{"db-", "db-a"}:                                false,
	} {
		if got := suggest.IsRewording(pair[0], pair[1]); got != want {
			t.Errorf("%q: got %t, want %t", pair, got, want)
		}
	}
}
