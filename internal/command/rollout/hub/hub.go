// Package hub reads the Applications of a hub, through a kubeconfig or through Argo CD's API. It only ever sends GET.
package hub

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const requestTimeout = 30 * time.Second

// Hub is one Argo CD.
type Hub struct {
	name string
	// route says how the hub is reached, for messages.
	route  string
	client *http.Client
	// listURL returns the address of a namespace's Applications.
	listURL func(namespace string) string
	// detailURL is nil unless one Application can be read with more detail than a list has.
	detailURL func(namespace, name string) string
	// token is empty for a kubeconfig, whose client signs in by itself.
	token string
}

// Access says where to find hubs.
type Access struct {
	Getenv func(string) string
	// Context replaces the kubeconfig context of every hub.
	Context string
}

// Open contacts nothing yet. A setting for this one hub wins over one for all, and a context over Argo CD's API.
func (a Access) Open(name string) (*Hub, error) {
	suffix := "_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	context := cmp.Or(a.Getenv(contextVariable+suffix), a.Context)

	var opened *Hub
	var err error
	switch {
	case context == "" && a.Getenv(serverVariable+suffix) != "":
		opened, err = a.openAPI(suffix)
	case context == "" && a.Getenv(serverVariable) != "":
		opened, err = a.openAPI("")
	default:
		opened, err = a.openKubeconfig(name, context, contextVariable+suffix)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read hub %s: %w", name, err)
	}
	opened.name = name
	return opened, nil
}

func (h *Hub) String() string { return "hub " + h.name + " through " + h.route }

// List returns the Applications of a namespace.
func (h *Hub) List(ctx context.Context, namespace string) ([]*Application, error) {
	var list struct {
		// Argo CD's API writes null for an empty list. An answer without either key is something else.
		Metadata json.RawMessage
		Items    *[]Application
	}
	if err := h.get(ctx, h.listURL(namespace), &list); err != nil {
		return nil, err
	}
	if list.Items == nil && list.Metadata == nil {
		return nil, h.fail("its answer is not a list of Applications", false)
	}

	var applications []*Application
	if list.Items != nil {
		for _, item := range *list.Items {
			applications = append(applications, &item)
		}
	}
	return applications, nil
}

// WithObjectHealth returns an Application with the health of each object, where the hub can tell. Since 3.0, Argo CD
// keeps that in its cache, and adds it only when its API is asked for one Application.
func (h *Hub) WithObjectHealth(ctx context.Context, application *Application) *Application {
	if h.detailURL == nil {
		return application
	}
	var detailed Application
	err := h.get(ctx, h.detailURL(application.Metadata.Namespace, application.Metadata.Name), &detailed)
	if err != nil || detailed.Metadata.Name != application.Metadata.Name {
		return application
	}
	return &detailed
}

func (h *Hub) get(ctx context.Context, address string, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return h.fail(err.Error(), false)
	}
	request.Header.Set("Accept", "application/json")
	if h.token != "" {
		request.Header.Set("Authorization", "Bearer "+h.token)
	}

	response, err := h.client.Do(request)
	if err != nil {
		return h.failToConnect(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return h.failWithStatus(response.StatusCode)
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return h.failToConnect(err)
	}
	if json.Unmarshal([]byte(h.hideToken(string(body))), answer) != nil {
		return h.fail("its answer is not a list of Applications", false)
	}
	return nil
}

// hideToken keeps the token out of every message, even where a server repeats it.
func (h *Hub) hideToken(text string) string {
	// Replacing a very short one would damage the rest of the text.
	const shortest = 8
	if len(h.token) < shortest {
		return text
	}
	return strings.ReplaceAll(text, h.token, "(hidden)")
}

// Error is a failure to read a hub.
type Error struct {
	message string
	// Transient says that the same request may succeed later.
	Transient bool
}

func (e *Error) Error() string { return e.message }

func (h *Hub) fail(cause string, transient bool) error {
	return &Error{message: fmt.Sprintf("cannot read %s: %s", h, h.hideToken(cause)), Transient: transient}
}

func (h *Hub) failToConnect(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return h.fail("its certificate is not trusted: "+certificate.Err.Error(), false)
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return h.fail("it is unreachable: "+network.Err.Error(), true)
	}
	return h.fail(err.Error(), !errors.Is(err, http.ErrSchemeMismatch))
}

func (h *Hub) failWithStatus(code int) error {
	cause := fmt.Sprintf("it answered %d %s", code, http.StatusText(code))
	switch {
	case code == http.StatusUnauthorized:
		cause += "; the login is wrong or has expired"
	case code == http.StatusForbidden:
		cause += "; the login needs the right to list Applications"
	case code == http.StatusNotFound:
		cause += "; is Argo CD installed there?"
	case code/100 == 3:
		cause += "; a redirect is not followed, since the login would go with it"
	}
	return h.fail(cause, code >= http.StatusInternalServerError || code == http.StatusTooManyRequests)
}

func refuseRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
