package source

import (
	"cmp"
	"context"
	"path"
	"strings"

	"oras.land/oras-go/v2/registry/remote"

	"github.com/garboard/garboard/internal/manifest"
)

// ImageDigest returns the digest that a tag has, which for an image of several platforms is that of their index.
// name is a registry and a repository. An empty tag means "latest".
func (r *Resolver) ImageDigest(ctx context.Context, name, tag string) (string, error) {
	from, err := parseAddress("oci://"+name, "an image", "oci")
	if err != nil {
		return "", err
	}
	wanted := input{kind: imageKind, url: name, version: cmp.Or(tag, "latest")}
	found, err := r.resolve(wanted, from, func(pinned pin) (content, error) {
		digest, err := r.findDigest(ctx, wanted, from, pinned)
		return content{pin: pin{digest: digest}, data: []byte(digest + "\n")}, err
	})
	return found.digest, err
}

// findDigest contacts nothing for a locked image: the digest is all that a run needs of it.
func (r *Resolver) findDigest(ctx context.Context, wanted input, from address, pinned pin) (string, error) {
	if pinned.digest != "" {
		return pinned.digest, nil
	}
	if r.mirror != "" {
		return r.mirror.digest(wanted, from)
	}
	if earlier := r.expected(wanted, pinned); earlier.digest != "" {
		return earlier.digest, nil
	}

	var digest string
	ask := func(ctx context.Context, repository *remote.Repository) error {
		descriptor, err := repository.Resolve(ctx, wanted.version)
		digest = descriptor.Digest.String()
		return err
	}
	if err := r.network.withRegistry(ctx, from.url, account{origin: originOf(from.url)}, ask); err != nil {
		return "", explain(err, wanted)
	}
	if !isDigest(digest) {
		return "", missing("", "the registry gives no SHA-256 for %s", wanted)
	}
	r.cache.remember(wanted, pin{digest: digest})
	return digest, nil
}

// digestFile is where a mirror keeps the digest of a tag, given the folder of its repository.
func digestFile(folder, tag string) string { return path.Join(folder, tag+".digest") }

func (m mirror) digest(wanted input, from address) (string, error) {
	names := mirrorNames(from)
	for i, folder := range names {
		names[i] = digestFile(folder, wanted.version)
	}
	name, ok := m.find(names)
	if !ok {
		return "", m.lacks("digest of "+wanted.String(), names[0], "")
	}
	data, err := m.read(name)
	if err != nil {
		return "", explain(err, wanted)
	}
	digest := strings.TrimSpace(string(manifest.Text(data)))
	if !isDigest(digest) {
		return "", missing("it must hold sha256: and 64 hexadecimal digits", "%s in the mirror is not a digest", name)
	}
	return digest, nil
}
