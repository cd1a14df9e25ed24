package publish

import (
	"bytes"
	"crypto/rand"
	"crypto/sha512"
	"encoding/pem"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"golang.org/x/crypto/ssh"

	"github.com/garboard/garboard/internal/manifest"
)

// PassphraseVariable is the environment variable that unlocks the signing key.
const PassphraseVariable = "GARBOARD_SIGN_PASSPHRASE"

// Signer is a key that signs commits.
type Signer struct {
	// sign returns the armored signature of a commit's bytes.
	sign func(commit []byte) (string, error)
	// addresses are those that an OpenPGP key is for, the primary one first.
	addresses []string
}

var (
	errNoKey      = errors.New("it is not an armored OpenPGP private key or an SSH private key")
	errPassphrase = errors.New("its passphrase is missing or wrong; set " + PassphraseVariable)
)

// NewSigner reads an armored OpenPGP private key or an SSH private key.
func NewSigner(key []byte, passphrase string) (*Signer, error) {
	key = manifest.Text(key)
	if bytes.Contains(key, []byte("-----BEGIN PGP")) {
		return openPGPSigner(key, passphrase)
	}
	signer, err := ssh.ParsePrivateKey(key)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		signer, err = ssh.ParsePrivateKeyWithPassphrase(key, []byte(passphrase))
		if err != nil {
			return nil, errPassphrase
		}
	}
	if err != nil {
		return nil, errNoKey
	}
	return &Signer{sign: func(commit []byte) (string, error) { return signWithSSH(signer, commit) }}, nil
}

func openPGPSigner(key []byte, passphrase string) (*Signer, error) {
	ring, err := openpgp.ReadArmoredKeyRing(bytes.NewReader(key))
	if err != nil || len(ring) == 0 || ring[0].PrivateKey == nil {
		return nil, errNoKey
	}
	if ring[0].DecryptPrivateKeys([]byte(passphrase)) != nil {
		return nil, errPassphrase
	}
	sign := func(commit []byte) (string, error) {
		var signature strings.Builder
		err := openpgp.ArmoredDetachSign(&signature, ring[0], bytes.NewReader(commit), nil)
		return signature.String(), err
	}
	return &Signer{sign: sign, addresses: addressesOf(ring[0])}, nil
}

func addressesOf(key *openpgp.Entity) []string {
	var addresses []string
	for _, identity := range key.Identities {
		switch address := identity.UserId.Email; {
		case address == "" || identity.Revoked(time.Now()):
		case identity == key.PrimaryIdentity():
			addresses = slices.Insert(addresses, 0, address)
		default:
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// signWithSSH writes OpenSSH's SSHSIG format, in the namespace that git uses.
func signWithSSH(signer ssh.Signer, commit []byte) (string, error) {
	const magic, namespace, hash = "SSHSIG", "git", "sha512"
	digest := sha512.Sum512(commit)
	signed := append([]byte(magic), ssh.Marshal(struct {
		Namespace, Reserved, Hash string
		Digest                    []byte
	}{namespace, "", hash, digest[:]})...)

	signature, err := signBytes(signer, signed)
	if err != nil {
		return "", err
	}

	envelope := append([]byte(magic), ssh.Marshal(struct {
		Version                   uint32
		PublicKey                 []byte
		Namespace, Reserved, Hash string
		Signature                 []byte
	}{1, signer.PublicKey().Marshal(), namespace, "", hash, ssh.Marshal(signature)})...)
	return string(pem.EncodeToMemory(&pem.Block{Type: "SSH SIGNATURE", Bytes: envelope})), nil
}

func signBytes(signer ssh.Signer, data []byte) (*ssh.Signature, error) {
	if rsa, ok := signer.(ssh.AlgorithmSigner); ok && signer.PublicKey().Type() == ssh.KeyAlgoRSA {
		// The default for RSA is SHA-1, which SSHSIG forbids.
		return rsa.SignWithAlgorithm(rand.Reader, data, ssh.KeyAlgoRSASHA512)
	}
	return signer.Sign(rand.Reader, data)
}
