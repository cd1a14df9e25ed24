package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/git/program"
)

// remoteName stands for the URL in git's arguments, which thus hold only garboard's words and hashes, and a branch.
const remoteName = "garboard"

// viaGit is a route through the user's git.
type viaGit struct {
	git     *program.Git
	options Options
	url     string
	// login replaces git's credentials. Without one, user picks among them.
	login *githttp.BasicAuth
	user  string
}

func (v *viaGit) address() string { return withoutCredentials(v.url) }

// inScratch lends use a repository that has the commits given, and fresh.
func (v *viaGit) inScratch(commits []objects.Hash, fresh objects.Memory, use func(*program.Scratch) error) error {
	scratch, err := v.git.NewScratch()
	if err == nil {
		defer scratch.Remove()
	}
	if err == nil && len(commits)+len(fresh) > 0 {
		known := objects.Memory{}
		maps.Copy(known, v.options.fetched)
		maps.Copy(known, fresh)
		err = scratch.Seed(commits, known, v.options.CloneObjects)
	}
	if err != nil {
		return &Error{Kind: Unusable, Text: "no temporary folder can be written for git"}
	}
	return use(scratch)
}

// run starts git again at the new URL if it stops at a redirect, as it does where a header must not follow one.
func (v *viaGit) run(
	ctx context.Context, scratch *program.Scratch, input string, args ...string,
) ([]byte, *program.Report, error) {
	const mostRedirects = 10
	url, _ := splitLogin(v.url)
	for redirects := 0; ; redirects++ {
		output, report, err := scratch.Run(ctx, program.Command{
			Args:        args,
			Input:       input,
			Settings:    v.settings(url),
			Environment: v.environment(),
			Limits:      v.options.Limits,
		})
		from, to, isRedirect := redirectIn(report)
		isAllowed := redirects < mostRedirects && v.git.Settings.Get("http.followredirects") != "false"
		switch {
		case err == nil || !isRedirect || !isAllowed:
			return output, report, hideSent(gitFailure(err, report), report)
		case strings.HasPrefix(from, "https:") && !strings.HasPrefix(to, "https:"):
			return nil, report, new(errDropsTLS)
		}
		url = to
	}
}

// fetch takes two connections. git does not say whether a server gives a commit that is not a tip, so that is
// tried. If the server refuses, it is either such a server or a branch has moved in between.
func (v *viaGit) fetch(ctx context.Context, choose func(Offer) Request, receive func(io.Reader) error) (Offer, error) {
	const mostAttempts = 50
	var refused []objects.Hash
	var refusal error
	for range mostAttempts {
		offer, err := v.list(ctx)
		if err != nil {
			return Offer{}, err
		}
		offer.AnyCommit = refusal == nil
		request := choose(offer)
		wants := slices.Clone(request.Wants)
		plumbing.HashesSort(wants)
		if len(wants) == 0 {
			return offer, nil
		}
		if slices.Equal(wants, refused) {
			break
		}
		err = v.download(ctx, request, receive)
		if !errors.Is(err, &Error{Kind: notOffered}) {
			return offer, err
		}
		refused, refusal = wants, err
	}
	return Offer{}, refusal
}

func (v *viaGit) list(ctx context.Context) (Offer, error) {
	var listing []byte
	err := v.inScratch(nil, nil, func(scratch *program.Scratch) (err error) {
		listing, _, err = v.run(ctx, scratch, "", "ls-remote", remoteName)
		return err
	})
	if err != nil {
		return Offer{}, err
	}

	refs := map[string]objects.Hash{}
	peeled := map[string]objects.Hash{}
	for line := range strings.Lines(string(listing)) {
		hash, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if !plumbing.IsHash(hash) {
			return Offer{}, &Error{Text: "it is not a SHA-1 repository"}
		}
		if tag, isPeeled := strings.CutSuffix(name, "^{}"); isPeeled {
			peeled[tag] = plumbing.NewHash(hash)
		} else {
			refs[name] = plumbing.NewHash(hash)
		}
	}
	offer := newOffer(refs, peeled)
	offer.Head = refs["HEAD"]
	offer.AnyCommit = true
	delete(offer.Refs, "HEAD")
	return offer, nil
}

func (v *viaGit) download(ctx context.Context, request Request, receive func(io.Reader) error) error {
	whole := []string{
		"fetch", "--stdin", "--progress", "--update-shallow",
		"--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc", remoteName,
	}
	args := slices.Clone(whole)
	if request.Depth > 0 {
		args = append(args, fmt.Sprint("--depth=", request.Depth))
	}
	if request.CommitsOnly {
		args = append(args, "--filter=tree:0")
	}
	wants := program.Lines(request.Wants)

	return v.inScratch(request.Haves, nil, func(scratch *program.Scratch) error {
		_, _, err := v.run(ctx, scratch, wants, args...)
		if errors.Is(err, &Error{Kind: noShallow}) {
			_, _, err = v.run(ctx, scratch, wants, whole...)
		}
		if err != nil {
			return err
		}
		pack, err := v.received(ctx, scratch, request)
		if err != nil {
			return err
		}
		defer pack.Close()
		return receive(pack)
	})
}

// received returns what was fetched as one pack. A server of plain files leaves loose objects, or several packs.
func (v *viaGit) received(ctx context.Context, scratch *program.Scratch, request Request) (io.ReadCloser, error) {
	if packs := scratch.Packs(); len(packs) == 1 && !scratch.HasLooseObjects() {
		return os.Open(packs[0])
	}
	revisions := program.Lines(request.Wants) + "--not\n" + program.Lines(request.Haves)
	pack, _, err := v.run(ctx, scratch, revisions, "pack-objects", "--revs", "--stdout", "--progress")
	return io.NopCloser(bytes.NewReader(pack)), err
}

// push names old in a lease, which is how git is told to send that very value for the server to compare.
// Without one it would also fast-forward a branch that was rewound, or make one again that was deleted.
func (v *viaGit) push(ctx context.Context, u update) error {
	commit, err := objects.ReadCommit(u.fresh, u.next)
	if err != nil {
		return err
	}
	ref := plumbing.NewBranchReferenceName(u.branch).String()
	lease := "--force-with-lease=" + ref + ":"
	if !u.old.IsZero() {
		lease += u.old.String()
	}

	return v.inScratch(commit.ParentHashes, u.fresh, func(scratch *program.Scratch) error {
		output, report, err := v.run(ctx, scratch, "",
			"push", "--porcelain", "--progress", "--no-signed", "--no-follow-tags", "--no-recurse-submodules",
			lease, remoteName, u.next.String()+":"+ref)
		_, reason, isRejected := strings.Cut(string(output), "[remote rejected] (")
		switch {
		case err == nil:
			return nil
		case isRejected:
			reason, _, _ = strings.Cut(reason, ")\n")
			return hideSent(rejection(u.branch, reason, strings.Join(report.Server, "\n")), report)
		case strings.Contains(string(output), "[rejected]"):
			return new(errMoved)
		}
		return err
	})
}
