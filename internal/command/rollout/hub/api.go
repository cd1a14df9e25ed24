package hub

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/garboard/garboard/internal/git/gitauth"
)

const (
	serverVariable = "ARGOCD_SERVER"
	tokenVariable  = "ARGOCD_AUTH_TOKEN"
)

// openAPI takes the server and the token from variables with the same suffix, so that no token goes to another hub.
func (a Access) openAPI(suffix string) (*Hub, error) {
	address := strings.TrimSpace(a.Getenv(serverVariable + suffix))
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	server, err := url.Parse(address)
	isWeb := err == nil && (server.Scheme == "https" || server.Scheme == "http")
	// The value is left out of the message, in case it holds a login.
	if !isWeb || server.Host == "" || server.User != nil || server.RawQuery != "" {
		return nil, fmt.Errorf("%s must be a host or a URL, such as argocd.example.com", serverVariable+suffix)
	}
	if server.Scheme == "http" && !gitauth.Loopback(server.Hostname()) {
		return nil, fmt.Errorf("%s is plain HTTP, over which the token is not sent", serverVariable+suffix)
	}
	token := strings.TrimSpace(a.Getenv(tokenVariable + suffix))
	if token == "" {
		return nil, fmt.Errorf("%s is set, but %s is not", serverVariable+suffix, tokenVariable+suffix)
	}

	applications := server.JoinPath("api/v1/applications").String()
	return &Hub{
		route:  "Argo CD's API at " + server.Host,
		client: &http.Client{CheckRedirect: refuseRedirect},
		token:  token,
		listURL: func(namespace string) string {
			return applications + "?appNamespace=" + url.QueryEscape(namespace)
		},
		detailURL: func(namespace, name string) string {
			return applications + "/" + url.PathEscape(name) + "?appNamespace=" + url.QueryEscape(namespace)
		},
	}, nil
}
