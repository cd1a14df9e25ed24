package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/retry"
)

// timeouts says how long the network is waited for.
type timeouts struct {
	// connect and stall bound a silence; total bounds one attempt.
	connect, stall, total time.Duration
}

// network makes every connection of a run.
type network struct {
	timeouts
	retries  retry.Policy
	offline  bool
	progress func(activity string) (done func())

	accounts   func() ([]account, error)
	clients    memo.Map[account, *http.Client]
	registries memo.Map[account, *auth.Client]
	// down holds, by host, the error that showed it to be out of reach.
	down sync.Map
	// loginFailures holds, by registry, why its stored login could not be read.
	loginFailures sync.Map
}

func newNetwork(options Options) *network {
	return &network{
		timeouts: timeouts{connect: 10 * time.Second, stall: 30 * time.Second, total: 10 * time.Minute},
		retries:  retry.Default,
		offline:  options.Offline,
		progress: options.Progress,
		accounts: sync.OnceValues(helmAccounts),
	}
}

// try runs attempt until it succeeds, fails for good or has failed too often.
// It is for failures of the connection: the HTTP clients themselves repeat a request that gets a passing status.
func (n *network) try(ctx context.Context, target *url.URL, attempt func(context.Context) error) error {
	if n.offline {
		return errOffline
	}
	if n.progress != nil {
		defer n.progress("fetching " + target.Host + target.Path)()
	}
	host := target.Scheme + "://" + target.Host
	wasOutOfReach := false
	return n.retries.Do(ctx, func() error {
		if err, down := n.down.Load(host); down {
			return err.(error)
		}
		bounded, cancel := context.WithTimeout(ctx, n.total)
		defer cancel()
		err := attempt(bounded)

		// A host that is silent or absent gets one more chance, and a busy one several.
		isOutOfReach := isUnreachable(err) || isTimeout(err)
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case isOutOfReach && wasOutOfReach:
			n.down.Store(host, err)
		case isOutOfReach || isBroken(err):
			wasOutOfReach = wasOutOfReach || isOutOfReach
			return &retry.Passing{Err: err}
		}
		return err
	})
}

func isBroken(err error) bool {
	_, broken := errors.AsType[*net.OpError](err)
	return broken || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

type request struct {
	url     *url.URL
	account account
	limit   int64
	// archive keeps the transport from unpacking a .tgz that is served with Content-Encoding: gzip.
	archive bool
}

func (n *network) get(ctx context.Context, r request) (data []byte, err error) {
	err = n.try(ctx, r.url, func(ctx context.Context) error {
		client, err := n.client(r.account)
		if err != nil {
			return err
		}
		get, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url.String(), nil)
		if err != nil {
			return err
		}
		get.Header.Set("User-Agent", userAgent)
		if r.archive {
			get.Header.Set("Accept-Encoding", "identity")
		}
		if r.account.hasLogin() && r.account.origin == originOf(r.url) {
			get.SetBasicAuth(r.account.Username, r.account.Password)
		}
		response, err := client.Do(get)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return refusalOf(response, r.account)
		}
		data, err = readAtMost(response.Body, response.ContentLength, r.limit)
		return err
	})
	return data, err
}

// refusalOf quotes a 403 in plain text, which may say what to do.
func refusalOf(response *http.Response, login account) refusal {
	const mostBytes = 2000
	refused := refusal{statusError: statusError(response.StatusCode)}
	isText := strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain")
	if response.StatusCode != http.StatusForbidden || !isText {
		return refused
	}
	text, _ := readAtMost(response.Body, response.ContentLength, mostBytes)
	refused.said = string(text)

	// Some servers repeat what they were given.
	secrets := []string{strings.TrimPrefix(response.Request.Header.Get("Authorization"), "Basic ")}
	secrets = append(secrets, cmp.Or(login.Password, login.Username))
	for _, values := range response.Request.URL.Query() {
		secrets = append(secrets, values...)
	}
	for _, secret := range secrets {
		if secret != "" {
			refused.said = strings.ReplaceAll(refused.said, secret, "(hidden)")
		}
	}
	return refused
}

// readAtMost reads everything, up to a limit. size is negative if it is not known.
func readAtMost(reader io.Reader, size, limit int64) ([]byte, error) {
	if size > limit {
		return nil, tooLarge(limit)
	}
	var data []byte
	var err error
	reader = io.LimitReader(reader, limit+1)
	if size < 0 {
		data, err = io.ReadAll(reader)
	} else {
		buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, err = buffer.ReadFrom(reader)
		data = buffer.Bytes()
	}
	if int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}
	return data, err
}
